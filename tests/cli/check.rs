use crate::{assert_transcript, run, run_with_input, utf16};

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
        "2 solutions\n.Q..\n\n...Q\n\nQ...\n\n..Q.\n--------\n  __q_\n  q___\n  ___q\n  _q__\nTime: 0.1 s",
        "[[['.','Q','.','.'],['.','.','.','Q'],['Q','.','.','.'],['.','.','Q','.']]]\nsolution = 2 0 3 1",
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

#[test]
fn verdicts() {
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
    ];
    let case = |(args, input): &(&str, &str)| {
        format!("$ check {args} <<< {input:?}\n{}\n", run_with_input(&format!("check {args}"), input))
    };
    assert_transcript!(cases.iter().map(case).collect::<String>());
    run("check missing").fails(2, "cannot read missing");
}
