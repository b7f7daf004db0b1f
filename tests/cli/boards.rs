//! `list`, and puzzles from options and files.

use crate::{Folder, assert_transcript, reference, run, run_with_input, utf16};
use nqueens::Puzzle;

#[test]
fn every_format_has_the_bytes_of_the_reference() {
    for size in 0..=9 {
        let solutions = reference::solutions(&Puzzle::new(size).unwrap());
        let row = |&queen: &u8| (0..size).map(|column| if column == usize::from(queen) { 'Q' } else { '.' }).collect();
        let boards: Vec<Vec<String>> = solutions.iter().map(|columns| columns.iter().map(row).collect()).collect();
        let grids: Vec<String> =
            boards.iter().map(|rows| rows.iter().map(|row| format!("{row}\n")).collect()).collect();
        let line = |columns: &Vec<u8>| columns.iter().map(u8::to_string).collect::<Vec<_>>().join(" ") + "\n";
        assert_eq!(run(&format!("list {size}")).success(), if size == 0 { "\n".into() } else { grids.join("\n") });
        assert_eq!(
            run(&format!("list {size} --format columns")).success(),
            solutions.iter().map(line).collect::<String>()
        );
        assert_eq!(run(&format!("list {size} --format json")).json(), serde_json::json!(boards));
        let classes = solutions.iter().filter(|&solution| *solution == reference::first_of_class(solution));
        assert_eq!(
            run(&format!("list {size} --unique --format columns")).success(),
            classes.map(line).collect::<String>()
        );
    }
}

#[test]
fn a_limit_cuts_the_same_bytes_on_any_number_of_threads() {
    let all = run("list 12 --format columns -t 1").success();
    for (limit, threads) in [(0, 1), (1, 2), (500, 3), (501, 17), (14_199, 2), (20_000, 2)] {
        let cut = run(&format!("list 12 --format columns --limit {limit} -t {threads}")).success();
        assert_eq!(cut, all.split_inclusive('\n').take(limit).collect::<String>());
        let json = run(&format!("list 12 --format json --limit {limit} -t {threads}")).json();
        assert_eq!(json.as_array().unwrap().len(), limit.min(14_200));
    }
}

#[test]
fn a_sheet_has_every_queen_with_coordinates_and_numbers_or_else_the_puzzle() {
    let svg = run("list 8 --unique --format svg").success();
    assert_eq!((svg.matches("\"#board\"").count(), svg.matches("\"#queen\"").count()), (12, 96));
    assert_eq!((svg.matches(">7</text>").count(), svg.matches(">12</text>").count()), (3, 1));
    let posed = run("list 4 --queen a1 --block 1,1 --format svg").success();
    assert!(
        posed.contains(">No solution<")
            && posed.contains(r##"x="0" y="3" fill="#a11""##)
            && posed.contains("M1.25 1.25")
    );
    assert!(!run("list 4 --limit 0 --format svg").success().contains("No solution"));
    run("list 20 --format svg").fails(2, "too many to draw; add --limit");
}

#[test]
fn puzzles_and_their_errors() {
    let folder = Folder::new();
    folder.write("good", "....\n...Q\n.*..\n....\n");
    folder.write("ragged", "....\n...\n....\n....\n");
    folder.write("oblong", "....\n....\n....\n");
    folder.write("slip", "....\n..O.\n....\n....\n");
    folder.write("slip-in-first-row", "..O.\n....\n....\n....\n");
    folder.write("trimmed.csv", ",,\n,,\n,,Q\n");
    folder.write("padded-or-not.csv", ",,\n,x,-\n,x,x\n");
    folder.write("slip-above-a-square", "Q o . . .\n. . . .\n. . . .\n. . . .\n. . . .\n");
    folder.write("other-marks", "Qooo\noooo\n-\n");
    folder.write("x-for-empty", "X Q X\nX X X\nX X X\n");
    folder.write("two-boards", r#"[[".Q..","...Q","Q...","..Q."],["..Q.","Q...","...Q",".Q.."]]"#);
    folder.write("from-0.param", "letting n = 4\nletting blocks = [[0, 2]]\n");
    folder.write("diagonals.param", "letting n = 4\nletting numdiags = 1\nletting diags = [[0, 1]]\n");
    folder.write("empty", "");
    folder.write("binary", [0x89, b'P', 0, 0xff]);
    folder.write("huge", ".".repeat(2 << 20));
    folder.write("wide", (".".repeat(33) + "\n").repeat(33));
    assert_transcript!(folder.transcript(&[
        "list --board good",
        "list 4 --board good --block 0,1 --format json",
        "list 8 --queen 0,0 --queen 5,5",
        "8 --queen 0,0 --queen 5,5 -q",
        "8 --queen 8,0",
        "8 --queen -1,0",
        "8 --queen 1,1 --block 1,1",
        "8 --block 1,1 --unique -q",
        "list 8 --block 1,1 --unique --format json -q",
        "5 --board good",
        "--board ragged",
        "--board oblong",
        "--board slip",
        "--board slip-in-first-row",
        "--board trimmed.csv",
        "--board padded-or-not.csv",
        "list 3 --board padded-or-not.csv",
        "--board slip-above-a-square",
        "--board other-marks",
        "--board x-for-empty",
        "--board two-boards",
        "--board from-0.param",
        "--board diagonals.param",
        "list 4 --queen B4 --format columns",
        "4 --queen a5",
        "--board empty",
        "--board binary",
        "--board huge",
        "--board wide",
    ]));
    folder.run("--board missing").fails(2, "cannot read missing");
}

#[test]
fn a_board_file_as_people_save_it_gives_the_same_puzzle() {
    let clean = ".....\n..Q..\n*....\n.....\n.....\n";
    let spaced = |separator: &str| {
        clean
            .lines()
            .map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(separator) + "\n")
            .collect::<String>()
    };
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace('Q', "q").replace('*', "X").replace('.', "_"),
        clean.trim_end().into(),
        format!("\u{feff}{clean}"),
        format!("\n\n  {}\n\n", clean.replace('\n', "\n\t  ")),
        format!("My puzzle, 5x5\n\n{clean}"),
        format!("Title\n{clean}"),
        format!("+-----+\n{}+-----+\n", clean.lines().map(|row| format!("|{row}|\n")).collect::<String>()),
        format!("10\nPuzzle [easy]\n{clean}"),
        clean.replace('Q', "♛\u{fe0f}").replace('.', "·"),
        serde_json::to_string(&[clean.lines().collect::<Vec<_>>()]).unwrap(),
        serde_json::to_string_pretty(&clean.lines().map(|row| row.chars().collect::<Vec<_>>()).collect::<Vec<_>>())
            .unwrap(),
        spaced(" | ")
            .lines()
            .zip(1..)
            .map(|(row, number)| format!("{number} | {} |\n+---+---+\n", row.replace('.', " ")))
            .collect(),
        "language ESSENCE' 1.0\n$ both\nletting n be 5\nletting init = [[1, 2]]\nletting blocks =\n [[3, 1]]".into(),
        format!("```text\n{clean}```\n"),
        spaced(" "),
        spaced("\t"),
        spaced(";").replace('\n', ";;\r\n") + ";;;;;;\r\n",
        spaced(",").replace('.', "\".\""),
        format!("Puzzle,,,,\n{}", spaced(",").replace('.', "")),
    ];
    let folder = Folder::new();
    for bytes in variants.into_iter().map(String::into_bytes).chain([utf16(clean)]) {
        folder.write("board", &bytes);
        let listed = folder.run("list --board board --format columns");
        assert_eq!(listed.to_string(), "0 2 4 1 3\n! 5×5, 1 queen, 1 blocked\nstatus 0\n", "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_grid_of_0_and_1_has_queens_and_may_come_from_standard_input() {
    for grid in [
        "0100\n0000\n0000\n0000",
        "Start:\n0,1,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n",
        "[[0,1,0,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]]",
    ] {
        assert_eq!(run_with_input("list --board - --format columns", grid).success(), "1 3 0 2\n", "{grid}");
    }
}

#[test]
fn one_queen_amid_blanks_is_not_a_board_of_one_square() {
    for grid in [r#"[["","Q"],["",""]]"#, r#"[" Q ","   ","   "]"#, "|   |\n| Q |\n|   |"] {
        run_with_input("--board -", grid).fails(2, "blanks only separate squares");
    }
    assert_eq!(run_with_input("--board -", "Q\n").success(), "1\n");
}

#[test]
fn an_empty_list_says_so_on_standard_error() {
    for format in ["board", "json", "columns", "svg"] {
        assert_eq!(run(&format!("list 3 --format {format}")).stderr, "there is no solution\n");
    }
    for command in ["list 4", "list 4 --limit 0", "list 3 --quiet"] {
        assert_eq!(run(command).stderr, "");
    }
}

#[test]
fn only_boards_among_others_have_a_number() {
    let has_number = |command| run(command).success().contains(r#"font-weight="bold">1<"#);
    assert!(has_number("list 4 --format svg") && !has_number("list 4 --format svg --limit 1"));
}
