use crate::{Folder, assert_transcript, run, run_with_input, utf16};

#[test]
fn what_list_writes_passes() {
    for (size, format) in
        [0, 1, 2, 4, 5, 11].into_iter().flat_map(|size| ["board", "json", "columns"].map(|it| (size, it)))
    {
        let list = run(&format!("list {size} --format {format}")).success();
        let verdict = run_with_input(&format!("check --size {size}"), list).success();
        assert!(verdict.ends_with(&format!("all that there are for n={size}\n")), "{format}: {verdict}");
    }
}

/// The search from the top row down finds nothing on this board in a minute.
#[test]
fn a_missing_solution_is_found_where_the_constraints_are_in_the_last_rows() {
    let (folder, narrow_row) = (Folder::new(), format!("xxxxxx{}xxxxxx\n", ".".repeat(13)));
    folder.write("board", format!("{}\n", ".".repeat(25)).repeat(13) + &narrow_row.repeat(12));
    let list = folder.run("list --board board --limit 101 --format columns").success();
    let (first_hundred, last) = list.trim_end().rsplit_once('\n').unwrap();
    folder.write("list", first_hundred);
    folder.run("check list --board board").fails(1, &format!("missing is [{}]", last.replace(' ', ", ")));
}

#[test]
fn what_list_writes_for_a_question_passes_for_that_question_and_not_for_another() {
    let folder = Folder::new();
    folder.write("board", "......\n......\n......\n......\n......\n..x...\n");
    let questions = ["--unique", "--queen b6", "--block 0,1", "--board board"];
    for (question, format) in
        questions.into_iter().flat_map(|it| ["board", "json", "columns"].map(|format| (it, format)))
    {
        folder.write("list", folder.run(&format!("list 6 {question} --format {format}")).success());
        assert!(folder.run(&format!("check list {question}")).success().contains("all that there are"));
        folder.run("check list").fails(1, "but not all");
        folder.write("list", folder.run(&format!("list 6 --format {format}")).success());
        assert_eq!(folder.run(&format!("check list {question} --partial")).status, Some(1), "{question}");
    }
}

#[test]
#[cfg(unix)]
fn endless_and_enormous_input_ends_soon_in_little_memory_with_a_short_message() {
    let folder = Folder::new();
    folder.write("one-line", run("list 11 --format json").success().replace('\n', ""));
    folder.write("returns", run("list 11").success().replace('\n', "\r"));
    for (script, status, message) in [
        ("yes 1 3 0 2 | nqueens check", 1, "line 2: this repeats the solution on line 1"),
        ("yes '[1,3,0,2],' | tr -d '\\n' | nqueens check", 1, "this repeats"),
        ("yes '(0,1)' | nqueens check", 2, "the limit is 32"),
        ("(echo [; yes 1,) | nqueens check", 2, "over 64 KiB"),
        ("yes 7 | tr -d '\\n' | nqueens check", 2, "over 64 KiB: 7777"),
        ("nqueens check /dev/zero", 2, "this is not text"),
        ("nqueens check one-line", 0, "2680 valid"),
        ("nqueens check returns", 0, "2680 valid"),
    ] {
        let outcome = crate::Outcome::from(folder.shell(&format!("ulimit -v 2000000; {script}")).output().unwrap());
        assert!(
            outcome.status == Some(status) && outcome.to_string().contains(message) && outcome.stderr.len() < 600,
            "{script}: {outcome}"
        );
    }
}

#[test]
fn lists_as_people_paste_them_pass() {
    let pasted = [
        "[2, 0, 3, 1]\r\n[1,3,0,2]",
        "(1, 3, 0, 2)\r(2, 0, 3, 1)\r",
        "1,3,0,2\n2;0;3;1\n",
        "[[1 3 0 2]\n [2 0 3 1]]",
        "[\n [\n  1,\n  3,\n  0,\n  2\n ],\n [2, 0, 3, 1]\n]",
        "Output: [['.Q..', '...Q', 'Q...', '..Q.'], ['..Q.', 'Q...', '...Q', '.Q..']]",
        "[ # both\n[\"..Q.\", // the second\n\n\"Q...\",\"...Q\",\".Q..\"],\n[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"]]",
        "Solution 1:\n. Q . .\n. . . Q\nQ . . .\n. . Q .\n\nSolution 2:\n. . Q .\nQ . . .\n. . . Q\n. Q . .\nTotal: 2\n",
        "2 solutions\n.Q..\n\n...Q\n\nQ...\n\n..Q.\n--------\n  __Q_\n  Q___\n  ___Q\n  _Q__\nTime: 0.1 s",
        "[[['.','Q','.','.'],['.','.','.','Q'],['Q','.','.','.'],['.','.','Q','.']],\n[['.','.','Q','.'],['Q','.','.','.'],['.','.','.','Q'],['.','Q','.','.']]]",
    ];
    for bytes in pasted.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16(pasted[0])]) {
        let verdict = run_with_input("check", &bytes).success();
        assert_eq!(
            verdict,
            "ok: 2 valid, distinct solutions: all that there are for n=4\n",
            "{}",
            bytes.escape_ascii()
        );
    }
}

/// Rows after the first grid take a shorter way through the reader.
#[test]
fn a_faulty_row_is_found_in_a_later_grid_of_any_marks() {
    let first = ". Q . .\n. . . Q\nQ . . .\n. . Q .\n\n. . Q .\nQ . . .\n. . . Q\n";
    for (queen, empty) in [("Q", "."), ("1", "0"), ("X", "-")] {
        let check = |row| run_with_input("check", format!("{first}{row}").replace('Q', queen).replace('.', empty));
        check(". Q . .").success();
        check(". Q Q .").fails(1, "line 6: row 3, counting from 0, needs exactly one queen");
        // Dashes alone are a rule.
        check(". . . .").fails(if empty == "-" { 2 } else { 1 }, "line 6");
        check(". Q .").fails(2, "line 6 is not understood: this has only 3 of the 4 rows");
        check("Q . . .").fails(1, "attack");
    }
}

/// The forms that `list` prints take a shorter way too.
#[test]
fn no_changed_byte_of_what_list_writes_passes() {
    for (format, bytes) in [("json", *b"Q.x\"]"), ("columns", *b"0169x")] {
        let list = run(&format!("list 5 --format {format} --limit 3")).success().into_bytes();
        let is_square = |&at: &usize| b"Q.01234".contains(&list[at]);
        for (at, byte) in (list.len() / 2..list.len()).filter(is_square).flat_map(|at| bytes.map(|byte| (at, byte))) {
            let changed = [&list[..at], &[byte], &list[at + 1..]].concat();
            // Any mark may stand for an empty square.
            let is_same = byte == list[at] || (list[at], byte) == (b'.', b'x');
            assert_eq!(
                run_with_input("check --partial", &changed).status == Some(0),
                is_same,
                "{}",
                changed.escape_ascii()
            );
        }
    }
}

#[test]
fn a_grid_on_one_line_is_refused_past_the_largest_size() {
    let grid: String = (0..33).map(|row| format!("{:.>row$}Q{:.>rest$}", "", "", rest = 32 - row)).collect();
    run_with_input("check", grid).fails(2, "a board of 33, and the limit is 32");
}

#[test]
fn verdicts() {
    let of_34 = (1..34).step_by(2).chain((0..34).step_by(2)).map(|it| format!("{it} ")).collect::<String>();
    let cases = [
        ("", ""),
        ("", "[]"),
        ("--size 8", ""),
        ("--partial", "Segmentation fault"),
        ("", "1 3 0 2\n"),
        ("--partial", "1 3 0 2\n"),
        ("--size 5", "1 3 0 2\n"),
        ("", "1 3 0 2\n2 0 3 1\n1 3 0 2\n"),
        ("", "1 3 0 2\n1 3 2 0\n"),
        ("", "2 4 1 3\n3 1 4 2\n"),
        ("", "1 3 0 7\n"),
        ("", "1 3 0 -2\n"),
        ("", "1302\n"),
        ("", "1 3 0 2\n2 0 3\n"),
        ("", ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ..Q\n"),
        ("", ".Q..\n....\n"),
        ("", ".Q..\n...Q\nQ..\n"),
        ("--partial", ".Q..\n...Q\n\nQ...\n..Q.\n"),
        ("--partial", r#"[[".Q..","...Q","Q..."],["..Q."]]"#),
        ("--partial", "[[1,3,0,2],[2,0,3,1]"),
        ("--partial", "1 3 x 2"),
        ("--partial", "1 3 0 2\n0 1 2 None"),
        ("--partial", "1 3 0 2\n1 None 0 2"),
        ("--partial", "1 3 0 2\nSolution 2: 0 1 2 3 (dup)"),
        ("--partial", "1 3 0 2\nXQXX"),
        ("--partial", "#Q##\n###Q"),
        ("--partial --size 8", "Segmentation fault"),
        ("--size 3", "Solution 1: 0 1 2 ok"),
        ("--size 3", "No solutions"),
        ("", ".Q..\n...Q\nQ...\n..Q.\n----\n..Q.\nQ...\n...Q\n.Q.."),
        ("--partial", "1,3,0,2\nNaN,0,3,1"),
        ("--partial", "1 3 0 2\n2 0 err 1"),
        ("--size 3", "Solution 1: 132\nSolution 2: 213"),
        ("", "Solution 1: 2414\nSolution 2: 3142"),
        ("", "14200 solutions\n2 4 1 3\n3 1 4 2\n2"),
        ("", "1 3 0 2\n3 1 4 2"),
        ("", "0 1 2 3\n1 3 0 2"),
        ("", "0 1 2 3\n0 1 3 2"),
        ("", "QQ.Q\nQQQ.\nQ.QQ\n.QQQ"),
        ("", "-Q--\n---Q\nQ---\n--Q-\n----\n----\n----\n----"),
        ("", "[[0,1],[1,3],[1,0],[3,2]]"),
        ("", "2 4 1 3\nNodes visited: 3142"),
        ("", "#2024-01-01\n1 3 0 2\n2 0 3 1\nNodes visited: 1234 in all"),
        ("", "1st solution: 2413\n2nd solution: 3142\n3rd solution: 4444"),
        ("", "Solution 1: 2 4 1 3\nSolution 2: 3 1 4 2\nSolution 3: error"),
        ("", "[[1,3,0,2],[2,0,3,1],[3]]"),
        ("", "[[-1,-1,-1,-1],[-1,-1,-1,-1]]"),
        ("--size 3", "Row 0 -> Column 1\nRow 1 -> Column 2"),
        ("--partial", &of_34),
        ("", "0"),
        ("--size 3", "0"),
        ("--unique", "2 0 3 1"),
        ("--unique", "2 0 3 1\n1 3 0 2"),
        ("--queen 0,1", "2 0 3 1"),
        ("--block c4", "2 0 3 1"),
        ("--queen e1", "2 0 3 1"),
        ("--board -", ""),
        ("--format json", "1 3 0 2\n2 0 3 1"),
        ("--format json", "1 3 0 2"),
        ("--format json", "1 3 0 2\n2 0 x 1"),
    ];
    let case = |(args, input): &(&str, &str)| {
        format!("$ check {args} <<< {input:?}\n{}\n", run_with_input(&format!("check {args}"), input))
    };
    // The advice is shown once.
    let transcript: String = cases.iter().map(case).collect();
    let advice = transcript.lines().find(|line| line.starts_with("! Print every")).unwrap();
    assert_transcript!(transcript.replace(advice, "! ADVICE") + advice);
    run("check missing").fails(2, "cannot read missing");
}

#[test]
fn labels_and_totals_do_not_spoil_the_smallest_lists() {
    for (options, text) in [
        ("", "1\n[0]\n1"),
        ("", "Solution 1:\nQ\nTotal: 1"),
        ("--size 1", "Solution 1 [0]"),
        ("--size 2", "No solution\nNodes visited: 2413"),
        ("--size 3", "[]\n0\nN = 3, solutions = 0, time = 12 ms"),
        ("", "[1] 1 3 0 2\n[2] 2 0 3 1"),
        ("", "Solution 1 - 1 3 0 2\nSolution 2 - 2 0 3 1"),
        ("", "Solution #1 2413\nSolution #2 3142"),
    ] {
        run_with_input(&format!("check {options}"), text).success();
    }
    run_with_input("check --size 3", "No solution\nNodes: 213").fails(2, "line 2");
}

#[test]
fn words_around_a_right_list_change_nothing_and_a_faulty_solution_never_hides_among_them() {
    let grids = run("list 4").success();
    let (digits, columns) = ("Solution 1: 2413\nSolution 2: 3142\n", "No. 1: 1 3 0 2\nNo. 2: 2 0 3 1\n");
    let framed = grids.replace('.', "|   ").replace('Q', "| Q ").replace('\n', "|\n").replace("\n|\n", "\n\n");
    let (dashed, lettered) = (grids.replace('.', "-"), grids.replace('.', "F").replace('Q', "T"));
    let harmless = [
        "Elapsed: 1203 ms",
        "Total: 2 solutions, 2057 nodes, 1024 calls",
        "Solution 0001:",
        "Found 2 solution(s)",
        "solution(s): 2",
        "Total (n=4): 2",
        "Solving 4-Queens (4x4)",
        "#1",
        "#10",
        "#---",
        "# * * *",
        "# Q . . .",
        "--- Solution 100 ---",
        "Board (10x10):",
        "Process returned 0 (0x0)",
        "# ----------",
        "#==========",
        "2027-01-02 12:00:01",
    ];
    let right = harmless.into_iter().flat_map(|line| [format!("{line}\n{grids}"), format!("{grids}{line}")]);
    let others = [
        "0 1 3 0 2\n1 2 0 3 1",
        ".Q.. # 1st\n...Q # 2nd\nQ...\n..Q.\n..Q.\nQ...\n...Q\n.Q..",
        "No. #1: 1 3 0 2 #1\nNo. # 2: 2 0 3 1",
    ]
    .map(String::from);
    for text in right.chain(others).chain([grids.replace('.', "# ").replace('Q', "1 "), framed.clone()]) {
        assert_eq!(run_with_input("check", &text).status, Some(0), "{text}");
    }
    for (options, text) in [
        ("", format!("{digits}Solution 3: 2415")),
        ("", format!("{digits}Solution 3: 241")),
        ("", format!("{grids}\n....\n")),
        ("", ".Q.....QQ.....Q.\n..Q.Q......Q.Q..\n................".into()),
        ("", "2413\n3142\n24NoneNone".into()),
        ("", "1 3 0 2\n1\n2 0 3 1".into()),
        ("--partial", "135024\n1350-1-1".into()),
        ("--size 1", "Total: 0".into()),
        ("--size 2", "Solution 1: [0, 1]".into()),
        ("--size 2", "X.\n.X".into()),
        ("", format!("{columns}No. 3: 1 3 -1 -1")),
        ("", format!("{columns}[1.0, 3.0, 0.0, 0.0]")),
        ("", format!("{columns}[None, None]")),
        ("", format!("{framed}\n{}", "|   |   |   |   |\n".repeat(4))),
        ("", format!("{}\n{dashed}", "----\n".repeat(4))),
        ("", format!("{lettered}\nTTFF\nFTTF\nFFTT\nTFFT")),
        ("--size 3", "Solution 1: 1-3-2".into()),
        ("--size 3", "Solution 1: 0 2 -1".into()),
        ("--size 3", "Solution # 1: 1 3 2".into()),
        ("--size 3", "Solution 1: 111".into()),
    ] {
        assert_ne!(run_with_input(&format!("check {options}"), &text).status, Some(0), "{text}");
    }
}
