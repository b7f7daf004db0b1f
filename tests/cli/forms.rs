//! Each form that `check` reads, made from the plain solver's solutions: whole, with one missing, and with one wrong.

use crate::{reference, run_with_input};
use fastrand::Rng;
use nqueens::Puzzle;

/// Writes the solution with this number, from 1, on a board of this size. A faulty one may be too short, or have
/// [`UNFILLED`] rows.
type Form = Box<dyn Fn(&[u8], usize, usize) -> String>;

const UNFILLED: u8 = 99;

fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// In the templates, `@` is the row or the solution, `N` is its number, and `~` is a rule for each square.
fn grid([queen, empty]: [&'static str; 2], separator: &'static str, row: &'static str, whole: &'static str) -> Form {
    Box::new(move |columns, number, size| {
        let squares =
            |&at: &u8| join((0..size).map(|column| if column == usize::from(at) { queen } else { empty }), separator);
        let rows = columns
            .iter()
            .zip((1..=size).rev())
            .map(|(at, rank)| row.replace('N', &rank.to_string()).replace('@', &squares(at)));
        let whole = whole
            .replace('N', &number.to_string())
            .replace("abc", &join(('a'..).take(size), " "))
            .replace("012", &join(0..size, " "));
        whole.replace('@', &rows.collect::<String>()).replace('~', &"---+".repeat(size))
    })
}

/// In the template of a queen, `R` and `C` are its row and column, and `F` and `K` its file and rank.
fn queens(base: usize, queen: &'static str, separator: &'static str, whole: &'static str) -> Form {
    Box::new(move |columns, number, size| {
        let write = |(row, &column): (usize, &u8)| {
            let (column, file) = match column {
                UNFILLED => (["-1", "None"][number % 2].into(), '?'),
                _ => ((usize::from(column) + base).to_string(), char::from(b'a' + column)),
            };
            let text = queen.replace('R', &(row + base).to_string()).replace('K', &(size - row).to_string());
            text.replace('F', &file.to_string()).replace('C', &column)
        };
        whole.replace('N', &number.to_string()).replace('@', &join(columns.iter().enumerate().map(write), separator))
    })
}

/// Each with what the program prints at its end.
fn forms() -> Vec<(Form, &'static str)> {
    vec![
        (grid(["1", "0"], " ", "@\n", "@\n"), ""),
        (grid(["1", "0"], "", "@\n", "N\n@"), ""),
        (grid(["1", "0"], ", ", "[@],\n", "array([@])\n"), ""),
        (grid(["1.", "0."], " ", " [@]\n", "[@]\n"), ""),
        (grid(["1", "0"], " ", "@ ", "@\n"), ""),
        (grid(["1", "0"], " | ", "| @ |\n+~\n", "+~\n@\n"), ""),
        (grid(["*", "-"], "", "@\n", "Solution #N\n@"), "done in 0.25 s"),
        (grid(["Q", "#"], " ", "@\n", "# solution N\n@"), ""),
        (grid(["X", "O"], "", "@\n", "@=========\n"), ""),
        (grid(["D", "e"], "", "@\n", "Lösung N:\n@"), ""),
        (grid(["♛", "·"], " ", "N @ N\n", "  abc\n@  abc\n"), ""),
        (grid(["Q", "."], " ", "N @\n", "  012\n@\n"), ""),
        (grid(["👑", "⬜\u{fe0f}"], "", "@\n", "@\n"), ""),
        (grid([" Q ", "   "], "|", "|@|\n+~\n", "+~\n@\n"), ""),
        (grid(["♕", " "], "│", "N│@│\n", " ┌─────┐\n@ └─────┘\n"), ""),
        (grid(["Q", "_"], "|", "|@|\n", "@\n"), ""),
        (grid(["Q", "."], " ", "| @ |\n", "+-------+\n@+-------+\n"), ""),
        (grid(["True", "False"], ", ", "[@]\n", "@\n"), ""),
        (grid(["np.True_", "np.False_"], ", ", "[@], ", "[@]\n"), ""),
        (grid(["\x1b[1;91mQ\x1b[0m", "."], " ", "@\n", "@\n"), ""),
        (grid(["Q", "."], "", "\"@\",", "[@],\n"), ""),
        (queens(0, "np.int64(C)", ", ", "[@]\n"), ""),
        (queens(0, "C", ",\n  ", "[\n  @\n],\n"), ""),
        (queens(1, "C", ", ", "q = [@];\n----------\n"), "==========\n% time elapsed: 0.05 s"),
        (queens(1, "C", ", ", "Qs = [@] ;\n"), "false."),
        (queens(1, "C", " ", "[@ ] "), ""),
        (queens(0, "C", " ", "N: @\n"), "Total: 92 solutions, 12 unique"),
        (queens(1, "C", " ", "N. @\n"), ""),
        (queens(1, "C", " ", " N   @\n"), ""),
        (queens(1, "C", " ", "Solution #N: @\n"), ""),
        (queens(1, "C", "", "Solution N: @\n"), ""),
        (queens(0, "C", "", "@\n"), ""),
        (queens(0, "[R, C]", ", ", "[@]\n"), ""),
        (queens(0, "(R, C)", ", ", "Solution N: @\n"), ""),
        (queens(1, "R C", "\n", "@\n\n"), ""),
        (
            queens(1, "queen(R,C)", " ", "Answer: N (Time: 0.002s)\n@\n"),
            "SATISFIABLE\n\nModels       : 92\nCPU Time : 0.002s\nLemmas : 9 (Ratio: 100.00% of 9)",
        ),
        (queens(1, "q(R,C).", "\n", "% model N\n@\n\n"), ""),
        (queens(0, "FK", "", "@\n"), ""),
        (queens(0, "QFK", ", ", "No. N: @\n"), ""),
    ]
}

#[test]
fn every_form_passes_when_it_is_right_and_is_understood_when_it_is_not() {
    for size in [4, 7, 9] {
        let all = reference::solutions(&Puzzle::new(size).unwrap());
        let mut one_wrong = all.clone();
        one_wrong[1].swap(0, 1);
        assert!(!all.contains(&one_wrong[1]));
        for (form, ending) in forms() {
            let text = |list: &[Vec<u8>]| {
                list.iter().zip(1..).map(|(it, number)| form(it, number, size)).collect::<String>() + ending
            };
            for (list, status, message) in
                [(&all[..], 0, "all that there are"), (&all[1..], 1, "but not all"), (&one_wrong, 1, "attack")]
            {
                let outcome = run_with_input("check", text(list));
                assert!(
                    outcome.status == Some(status) && outcome.to_string().contains(message),
                    "{}\n{outcome}",
                    text(&list[..1])
                );
            }
        }
    }
}

/// What stands before each solution. `N` is its number, and `Nth` the same as an ordinal.
const LABELS: [&str; 10] = [
    "Solution N: ",
    "N: ",
    "N) ",
    "#N: ",
    "No. N = ",
    "Nth solution: ",
    "sol_N = ",
    "Lösung N: ",
    "found N -> ",
    "Board N\n",
];

/// `N` is n, `T` the total, and `R` a random number, which often has n digits and may even be a solution.
const CAPTIONS: [&str; 12] = [
    "Nodes visited: R",
    "Elapsed: R ms",
    "R backtracks, R placements",
    "Solving the N-queens problem (NxN)",
    "Found T solution(s) in 0.R s",
    "n = N",
    "N T",
    "T",
    "R",
    "2027-01-04 12:00:01 run R",
    "#2024-01-01",
    "=== seed R ===",
];

fn caption(random: &mut Rng, all: &[Vec<u8>]) -> String {
    let (template, mut digits) = (random.choice(CAPTIONS).unwrap(), random.choice(all).unwrap().clone());
    let number = match random.u8(..8) {
        // A bare permutation would be a solution of a list of digits, and no caption.
        _ if template == "R" => random.u32(..1000).to_string(),
        0 => join(digits.iter().map(|digit| digit + 1), ""),
        1 | 2 => join((0..digits.len()).map(|_| random.usize(1..=digits.len())), ""),
        _ => random.u32(..100_000).to_string(),
    };
    let size = std::mem::take(&mut digits).len();
    template
        .replace("Nodes", "nodes")
        .replace('N', &size.to_string())
        .replace('T', &all.len().to_string())
        .replace('R', &number)
        + "\n"
}

/// The list with one fault, at its start, in its middle or at its end.
fn spoiled(random: &mut Rng, all: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let (mut list, size) = (all.to_vec(), all[0].len());
    let at = random.choice([0, all.len() / 2, all.len() - 1]).unwrap();
    let mut faulty = list[at].clone();
    match random.u8(..7) {
        0 => return [&all[..at], &all[at + 1..]].concat(),
        1 => return [&all[..at], &[random.choice(all).unwrap().clone()], &all[at..]].concat(),
        2 => {
            // One number alone would be a right caption if it were n or the total.
            let is_caption = [0, 1].iter().any(|base| [size, all.len()].contains(&(usize::from(faulty[0]) + base)));
            faulty.truncate(random.usize(1 + usize::from(is_caption)..size));
        }
        3 => faulty[random.usize(..size)..].fill(UNFILLED),
        4 => faulty.fill(random.u8(..size as u8)),
        5 => faulty[random.usize(1..size)] = faulty[0],
        _ => {
            while all.contains(&faulty) {
                random.shuffle(&mut faulty);
            }
        }
    }
    // The faulty solution is added before or after the right one, or takes its place.
    list.splice(random.choice([at..at, at + 1..at + 1, at..at + 1]).unwrap(), [faulty]);
    list
}

#[test]
fn a_wrong_list_never_passes_and_a_right_one_is_never_called_wrong() {
    let lists = [4, 5, 6, 7].map(|size| reference::solutions(&Puzzle::new(size).unwrap()));
    let (forms, cases) = (forms(), std::env::var("NQUEENS_SEEDS").map_or(1500, |seeds| seeds.parse().unwrap()));
    let (mut passed, mut found_wrong) = (0, 0);
    for seed in 0..cases {
        let mut random = Rng::with_seed(seed);
        let (all, (form, ending)) = (random.choice(&lists).unwrap(), random.choice(&forms).unwrap());
        let label = random.choice(LABELS).filter(|_| random.bool()).unwrap_or("");
        let [first, between, last] =
            [2, 5, 2].map(|odds| Some(caption(&mut random, all)).filter(|_| random.u8(..odds) == 0));
        let options = random.choice(["check", "check", &format!("check --size {}", all[0].len())]).unwrap().to_owned();
        let text = |list: &[Vec<u8>]| {
            let solution = |(columns, number): (&Vec<u8>, usize)| {
                let ordinal = ["th", "st", "nd", "rd"].get(number % 10).unwrap_or(&"th");
                let label =
                    label.replace("Nth", &format!("N{ordinal}")).replace("No", "no").replace('N', &number.to_string());
                let between =
                    between.as_ref().filter(|_| number == 2).map_or(String::new(), |caption| format!("\n{caption}"));
                between + &label + &form(columns, number, all[0].len())
            };
            let solutions: String = list.iter().zip(1..).map(solution).collect();
            format!("{}{solutions}\n{ending}\n{}", first.as_deref().unwrap_or(""), last.as_deref().unwrap_or(""))
        };
        let (right, wrong) = (text(all), text(&spoiled(&mut random, all)));
        let [of_right, of_wrong] = [&right, &wrong].map(|text| run_with_input(&options, text));
        assert_ne!(of_right.status, Some(1), "seed {seed}: {options}\n{right}\n{of_right}");
        assert_ne!(of_wrong.status, Some(0), "seed {seed}: {options}\n{wrong}\n{of_wrong}");
        passed += u64::from(of_right.status == Some(0));
        found_wrong += u64::from(of_wrong.status == Some(1));
    }
    // A checker that understands nothing would keep the rule too.
    println!("of {cases}, {passed} right lists passed, and {found_wrong} wrong ones got status 1");
    assert!(3 * passed > 2 * cases && 2 * found_wrong > cases);
}

#[test]
fn a_list_with_each_solution_in_two_forms_passes_when_one_is_named() {
    let solution = |(number, it): (usize, nqueens::Board)| format!("Solution {number}: {:?}\n{it}\n", it.columns());
    let twice: String = nqueens::solutions(6).unwrap().enumerate().map(solution).collect();
    run_with_input("check", &twice).fails(2, "--form");
    for (form, spoil) in [("grid", [".Q....", "Q....."]), ("columns", ["[1, 3", "[3, 1"])] {
        let check = |text: &str| run_with_input(&format!("check --form {form}"), text);
        assert!(check(&twice).success().starts_with("ok: 4 valid"));
        check(&twice.replacen(spoil[0], spoil[1], 1)).fails(1, "attack");
    }
    run_with_input("check --form squares", &twice).fails(2, "not understood");
}

/// A data frame is saved with its rows numbered from 0, below a header that has no name for those numbers.
#[test]
fn a_table_with_numbered_rows_passes_if_its_header_or_an_option_gives_the_size() {
    for (size, base) in [(4, 0), (4, 1), (8, 0), (8, 1)] {
        let mut all = reference::solutions(&Puzzle::new(size).unwrap());
        let rows = |all: &[Vec<u8>]| {
            let row =
                |(number, it): (usize, &Vec<u8>)| format!("{number},{}", join(it.iter().map(|it| it + base), ","));
            join(all.iter().enumerate().map(row), "\n")
        };
        let header = format!(",{}\n", join(0..size, ","));
        run_with_input("check", header.clone() + &rows(&all)).success();
        run_with_input(&format!("check --size {size}"), rows(&all)).success();
        if base == 1 {
            run_with_input("check", rows(&all)).fails(2, "give --size");
        }
        all[1].swap(0, 1);
        run_with_input("check", header + &rows(&all)).fails(1, "line 3");
    }
}

/// The mirror image or the transpose of a solution has no queen on 0,1.
#[test]
fn every_form_is_read_the_right_way_up() {
    for (form, _) in forms() {
        let text = form(&[1, 3, 5, 7, 2, 0, 6, 4], 1, 8);
        let outcome = run_with_input("check --partial --queen 0,1 --queen d7", &text);
        assert_eq!(outcome.status, Some(0), "{text}\n{outcome}");
    }
}

/// These are right, in forms that it does not read. It may pass them, but must not call them wrong.
#[test]
fn a_right_list_in_an_unknown_form_is_never_called_wrong() {
    for text in [
        "1\n3\n0\n2\n\n2\n0\n3\n1\n",
        "1 3 0 2 2 0 3 1",
        "1 7 8 14\n2 4 11 13\n",
        "0 1 1 3 2 0 3 2\n0 2 1 0 2 3 3 1\n",
        "[1/2, 2/4, 3/1, 4/3]\n[1/3, 2/1, 3/4, 4/2]\n",
        "[1-2, 2-4, 3-1, 4-3]\n[1-3, 2-1, 3-4, 4-2]\n",
        "{0: 1, 1: 3, 2: 0, 3: 2}\n{0: 2, 1: 0, 2: 3, 3: 1}\n",
        "1Q2/3Q/Q3/2Q1\n2Q1/Q3/3Q/1Q2\n",
        " Q  \n   Q\nQ   \n  Q \n\n  Q \nQ   \n   Q\n Q  \n",
        "[ ][Q][ ][ ]\n[ ][ ][ ][Q]\n[Q][ ][ ][ ]\n[ ][ ][Q][ ]\n",
        "row 0 column 1\nrow 1 column 3\nrow 2 column 0\nrow 3 column 2\n",
        "0,1 1,3 2,0 3,2\n0,2 1,0 2,3 3,1\n",
        "..QQ....\n......QQ\nQQ......\n....QQ..\n",
        "b d a c\nc a d b\n",
        "0,1,2,3\n1,3,0,2\n2,0,3,1\n",
        "1 2 3 4\n2 4 1 3\n3 1 4 2\n",
        "0 2 4 1 3\n1 3 1 4 2\n",
        "[0, 2, 4, 1, 3]\n[0, 3, 1, 4, 2]\n",
        "# 1: 2 4 1 3\n# 2: 3 1 4 2\n",
        "....\n....\n....\n....\n\n.Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n",
        "Trying [0, 1, 2, 3]\nFound [1, 3, 0, 2]\nFound [2, 0, 3, 1]\n",
        "[0, 1, 2, 3] fails\n[1, 3, 0, 2] works\n[2, 0, 3, 1] works\n",
        "1 0 1 1\n1 1 1 0\n0 1 1 1\n1 1 0 1\n\n1 1 0 1\n0 1 1 1\n1 1 1 0\n1 0 1 1\n",
        "<svg viewBox=\"0 0 13 7\"><g transform=\"translate(1 1)\"/></svg>",
    ] {
        for options in ["", "--size 4"] {
            let outcome = run_with_input(&format!("check {options}"), text);
            let is_refused = outcome.status == Some(2) && !outcome.stderr.is_empty();
            assert!(is_refused || outcome.stdout.contains("ok: 2 valid"), "{options}\n{text}\n{outcome}");
        }
    }
}
