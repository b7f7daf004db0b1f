use crate::plain;
use nqueens::{Cancel, CheckpointError, Counter, Engine, Error, Event, Merged, Shard};
use std::fs;
use std::path::Path;
use std::time::Duration;

/// A file of this release, as an earlier one would have written it.
fn in_format(format: u32, text: &str) -> String {
    let (fields, rest) = text.split_once("checksum").unwrap();
    let fields = fields.replace("checkpoint 3", &format!("checkpoint {format}"));
    let seed = crc32fast::hash(fields.as_bytes());
    let mut old = format!("{fields}checksum {seed:08x}\n");
    for line in rest.lines().skip(1).filter(|line| format > 1 || !line.starts_with("worker")) {
        let words: Vec<_> = line.split(' ').collect();
        let (line, mut checksum) = (
            words[..if format > 1 { words.len() - 1 } else { 2 }].join(" "),
            crc32fast::Hasher::new_with_initial(seed),
        );
        checksum.update(line.as_bytes());
        old += &format!("{line} {:08x}\n", checksum.finalize());
    }
    old
}

/// The text of a finished count in format 1, in the current format, and half in each.
fn in_several_formats(counter: &Counter, file: &Path) -> [Vec<u8>; 3] {
    counter.run().unwrap();
    let current = fs::read_to_string(file).unwrap();
    let first = in_format(1, &current);
    fs::write(file, first.split_inclusive('\n').take(12).collect::<String>()).unwrap();
    counter.run().unwrap();
    [first.into(), current.into(), fs::read(file).unwrap()]
}

#[test]
fn a_file_cut_at_any_offset_resumes_to_the_right_total() {
    let folder = tempfile::tempdir().unwrap();
    let (file, puzzle) = (folder.path().join("file"), plain(9).with_block((0, 1)).unwrap());
    let (counter, expected) = (Counter::new(puzzle).checkpoint(&file), Counter::new(puzzle).run().unwrap().solutions);
    for whole in in_several_formats(&counter, &file) {
        for (len, zeros) in (0..=whole.len()).flat_map(|len| [(len, 0), (len, whole.len() - len)]) {
            // A power cut can leave the full length, with zeros for what was not written.
            let cut = [&whole[..len], &vec![0; zeros]].concat();
            fs::write(&file, &cut).unwrap();
            if zeros > 0 && len < "nqueens checkpoint ".len() {
                let refusal = counter.run();
                assert!(matches!(refusal, Err(Error::Checkpoint { problem: CheckpointError::NotACheckpoint, .. })));
                assert_eq!(fs::read(&file).unwrap(), cut, "nothing shows that these zeros are a checkpoint's");
                continue;
            }
            assert_eq!(counter.run().unwrap().solutions, expected, "cut at {len}, {zeros} zeros");
            assert_eq!(Merged::read([&file]).unwrap().total().unwrap(), Some(expected), "cut at {len}");
        }
    }
}

#[test]
fn a_file_corrupted_at_any_offset_gives_the_right_total_and_is_refused_only_for_its_header() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    let counter = Counter::new(plain(9)).checkpoint(&file);
    for whole in in_several_formats(&counter, &file) {
        let in_header = |offset: usize| whole[..offset].iter().filter(|&&byte| byte == b'\n').count() < 10;
        let mut warnings = 0;
        for offset in 0..whole.len() {
            for byte in [whole[offset] ^ 1, whole[offset] ^ 0x80, b'7', b' ', b'\n', 0] {
                let corrupted = [&whole[..offset], &[byte], &whole[offset + 1..]].concat();
                fs::write(&file, &corrupted).unwrap();
                let merged = Merged::read([&file]).and_then(|merged| merged.total());
                assert!(matches!(merged, Ok(None | Some(352)) | Err(_)), "{byte} at {offset}");
                match counter.run_with(|event| warnings += usize::from(matches!(event, Event::Note(_)))) {
                    Ok(count) => {
                        assert_eq!(count.solutions, 352, "{byte} at {offset}");
                        assert_eq!(Merged::read([&file]).unwrap().total().unwrap(), Some(352), "{byte} at {offset}");
                    }
                    Err(error) => {
                        let is_newer =
                            matches!(error, Error::Checkpoint { problem: CheckpointError::NewerFormat(_), .. });
                        assert!(in_header(offset) || is_newer, "{byte} at {offset}: {error}");
                        assert_eq!(fs::read(&file).unwrap(), corrupted);
                    }
                }
            }
        }
        assert!(warnings > 4 * (0..whole.len()).filter(|&offset| !in_header(offset)).count());
    }
}

#[test]
fn files_joined_end_to_end_are_read_wherever_the_first_was_cut() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [1, 2].map(|index| {
        let file = folder.path().join(index.to_string());
        Counter::new(plain(9)).checkpoint(&file).run_shard(Shard::new(index, 2).unwrap(), |_| {}).unwrap();
        fs::read_to_string(file).unwrap()
    });
    let (joined, second) = (folder.path().join("joined"), in_format(2, &second));
    for len in 0..=first.len() {
        fs::write(&joined, [&second, &first[..len], &second, &first].concat()).unwrap();
        let merged = Merged::read([&joined]).unwrap();
        assert_eq!((merged.total().unwrap(), merged.confirmed_tasks()), (Some(352), 0), "cut at {len}");
    }
}

#[test]
fn only_a_separate_count_confirms_a_task_in_any_format() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in ["one", "other"] {
        Counter::new(plain(12)).checkpoint(path(name)).run().unwrap();
        let text = fs::read_to_string(path(name)).unwrap();
        for format in [1, 2] {
            fs::write(path(&format!("{name}-{format}")), in_format(format, &text)).unwrap();
        }
    }
    let confirmed = |names: &[&str]| Merged::read(names.iter().map(|name| path(name))).unwrap().confirmed_tasks();
    Merged::read([path("one-2")]).unwrap().write(path("copy")).unwrap();
    Merged::read([path("one"), path("other")]).unwrap().write(path("both")).unwrap();
    // Format 1 has nothing that tells a second count from a copy.
    for copies in [&["one", "one"][..], &["one-2", "copy"], &["one-1", "other-1"]] {
        assert_eq!(confirmed(copies), 0, "{copies:?}");
    }
    for counts in [&["one", "other"][..], &["one-2", "other-2"], &["one-1", "other"], &["both"]] {
        assert_eq!(confirmed(counts), 55, "{counts:?}");
    }
}

#[test]
fn deleting_the_line_of_a_worker_loses_no_subtotal() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    Counter::new(plain(9)).checkpoint(&file).run().unwrap();
    let text = fs::read_to_string(&file).unwrap();
    fs::write(&file, text.split_inclusive('\n').filter(|line| !line.starts_with("worker")).collect::<String>())
        .unwrap();
    let merged = Merged::read([&file]).unwrap();
    assert_eq!((merged.total().unwrap(), merged.untimed_tasks(), merged.contributions()), (Some(352), 5, vec![]));
}

#[test]
fn files_of_both_formats_merge_into_one_that_keeps_what_is_known_of_each_task() {
    let folder = tempfile::tempdir().unwrap();
    let [shard, all] = ["shard", "all"].map(|name| folder.path().join(name));
    let counter = Counter::new(plain(17)).unique(true).engine(Engine::Stars);
    counter.clone().checkpoint(&shard).run_shard(Shard::new(4, 4).unwrap(), |_| {}).unwrap();
    let merged = Merged::read([fixture("v1-stars-unique"), shard.clone(), shard]).unwrap();
    merged.write(&all).unwrap();
    let copy = Merged::read([&all]).unwrap();
    assert!(merged.untimed_tasks() > 0 && merged.contributions()[0].time > Duration::ZERO && merged.done() < 1.0);
    assert_eq!((copy.untimed_tasks(), copy.contributions()), (merged.untimed_tasks(), merged.contributions()));
    assert_eq!(counter.checkpoint(&all).run().unwrap().solutions, 11_977_939);
}

#[test]
fn the_record_of_a_file_of_format_2_stays_readable() {
    let merged = Merged::read([fixture("v2-stars-unique")]).unwrap();
    let [work] = &merged.contributions()[..] else { panic!("it has one worker") };
    assert_eq!((&*work.version, &*work.device, work.is_gpu), ("0.2.0", "AMD EPYC, avx512", false));
    assert_eq!((work.tasks, work.time, merged.untimed_tasks()), (178, Duration::from_micros(69_166), 0));
}

#[test]
fn half_finished_files_of_every_format_resume() {
    let one_queen = plain(17).with_queen((2, 5)).unwrap().with_block((0, 0)).unwrap();
    let one_queen_total = Counter::new(one_queen).run().unwrap().solutions;
    for (name, counter, engine, total) in [
        ("v1-backtrack", Counter::new(plain(15)), Engine::Backtrack, 2_279_184),
        ("v1-checkerboard", Counter::new(plain(17)), Engine::Checkerboard, 95_815_104),
        ("v1-checkerboard-unique", Counter::new(plain(16)).unique(true), Engine::Checkerboard, 1_846_955),
        ("v1-stars-unique", Counter::new(plain(17)).unique(true), Engine::Stars, 11_977_939),
        ("v2-stars-unique", Counter::new(plain(17)).unique(true), Engine::Stars, 11_977_939),
        ("v1-backtrack-constrained", Counter::new(one_queen), Engine::Backtrack, one_queen_total),
        ("v1-checkerboard-constrained", Counter::new(one_queen), Engine::Checkerboard, one_queen_total),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::copy(fixture(name), &file).unwrap();
        let count = counter.checkpoint(&file).run().unwrap();
        assert_eq!((count.solutions, count.run.engine), (total, engine), "{name}");
        assert!((0.2..0.8).contains(&count.run.resumed), "{name}: {:?}", count.run);
        let (before, after) = (Merged::read([fixture(name)]).unwrap(), Merged::read([&file]).unwrap());
        assert_eq!((after.total().unwrap(), after.untimed_tasks()), (Some(total), before.untimed_tasks()), "{name}");
        assert!(fs::read(&file).unwrap().starts_with(&fs::read(fixture(name)).unwrap()), "{name}");
    }
}

/// Large boards have other groups, and are too slow to finish here. Their files must still fit today's tasks.
#[test]
fn shards_of_large_boards_in_format_1_pass_an_audit() {
    for name in ["v1-checkerboard-22-shard", "v1-checkerboard-23-shard", "v1-backtrack-19-shard", "v1-stars-24-shard"] {
        let merged = Merged::read([fixture(name)]).unwrap();
        assert!(merged.audit(1.0, &Cancel::new(), |_| {}).unwrap() > 0);
        assert!(merged.unfinished().iter().all(|shard| !shard.has_file), "{name}");
    }
}

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.checkpoint"))
}

#[test]
fn shards_cover_every_task_once_even_if_they_outnumber_the_tasks() {
    for (engine, unique, count) in [
        (Engine::Backtrack, false, 7),
        (Engine::Checkerboard, true, 3),
        (Engine::Checkerboard, false, 40),
        (Engine::Stars, true, 5),
    ] {
        let (folder, counter) = (tempfile::tempdir().unwrap(), Counter::new(plain(13)).engine(engine).unique(unique));
        let files: Vec<_> = (1..=count).map(|index| folder.path().join(index.to_string())).collect();
        for (index, file) in (1..).zip(&files) {
            counter.clone().checkpoint(file).run_shard(Shard::new(index, count).unwrap(), |_| {}).unwrap();
        }
        let with_repeat = files.iter().rev().chain(&files[..1]);
        assert_eq!(Merged::read(with_repeat).unwrap().total().unwrap(), Some(if unique { 9233 } else { 73_712 }));
        let alone: f64 = files.iter().map(|file| Merged::read([file]).unwrap().done()).sum();
        assert!((alone - 1.0).abs() < 1e-9, "{alone}");
    }
}

#[test]
fn a_file_in_use_is_refused_but_can_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    let (counter, mut tried) = (Counter::new(plain(8)).checkpoint(&file), false);
    let try_again = |event: Event| {
        if let Event::Saving(_) = event {
            assert!(matches!(counter.run(), Err(Error::Checkpoint { problem: CheckpointError::InUse, .. })));
            assert_eq!(Merged::read([&file]).unwrap().total().unwrap(), None);
            tried = true;
        }
    };
    assert_eq!(counter.run_with(try_again).unwrap().solutions, 92);
    assert!(tried);
}

#[test]
fn an_autosave_takes_a_free_name_outlives_a_cancel_and_goes_on_success() {
    let (folder, cancel, mut saved) = (tempfile::tempdir().unwrap(), Cancel::new(), None);
    let others_file = folder.path().join("nqueens-24.checkpoint");
    fs::write(&others_file, "keep").unwrap();
    let counter = |size| Counter::new(plain(size)).threads(2).autosave(folder.path(), Duration::ZERO);
    let cancel_once_saving = |event: Event| {
        if let Event::Saving(path) = event {
            saved = Some(path.to_owned());
            cancel.cancel();
        }
    };
    assert!(matches!(counter(24).cancel_with(&cancel).run_with(cancel_once_saving), Err(Error::Cancelled)));
    assert_eq!(Merged::read(saved).unwrap().puzzle(), plain(24));
    assert_eq!(fs::read_to_string(others_file).unwrap(), "keep");

    let mut saved = false;
    assert_eq!(counter(15).run_with(|event| saved |= matches!(event, Event::Saving(_))).unwrap().solutions, 2_279_184);
    assert!(saved && fs::read_dir(&folder).unwrap().count() == 2);
}

#[test]
#[cfg(unix)]
fn an_owner_removes_only_the_automatic_file_that_it_still_holds() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nqueens-12.checkpoint");
    let automatic = Counter::new(plain(12)).autosave(folder.path(), Duration::ZERO);
    use nqueens::SavedWork;
    let leave_file = |owner: &SavedWork| automatic.clone().keep_with(owner).run().unwrap().run.resumed;
    let is_kept = || automatic.run().is_ok() && fs::remove_file(&file).is_ok();

    // An owner that is dropped leaves the file, and the next count takes its total and removes it.
    assert_eq!(leave_file(&SavedWork::new()), 0.0);
    assert_eq!(automatic.run().unwrap().run.resumed, 1.0);
    assert!(!file.exists());

    // Another count's automatic file has taken the freed name.
    let owner = SavedWork::new();
    leave_file(&owner);
    fs::remove_file(&file).unwrap();
    leave_file(&SavedWork::new());
    assert!(owner.release(None).unwrap().is_empty() && file.exists());

    // Naming a file makes it the caller's, and so does adding another file to it.
    let text = fs::read_to_string(&file).unwrap();
    Counter::new(plain(12)).checkpoint(&file).run().unwrap();
    assert!(is_kept());
    let copy = folder.path().join("nqueens-12-20270104.checkpoint");
    fs::write(&copy, &text).unwrap();
    fs::write(&file, &text).unwrap();
    Merged::read([&copy]).unwrap().write(&file).unwrap();
    assert!(is_kept());
    fs::write(&file, text.repeat(2)).unwrap();
    assert!(is_kept());

    // A copy is not automatic, under another name or in another folder.
    let elsewhere = tempfile::tempdir().unwrap();
    fs::write(elsewhere.path().join("nqueens-12.checkpoint"), &text).unwrap();
    let count = Counter::new(plain(12)).autosave(elsewhere.path(), Duration::MAX).run().unwrap();
    assert!(count.run.resumed == 0.0 && elsewhere.path().read_dir().unwrap().count() == 1 && copy.exists());
}

#[test]
fn a_count_goes_on_where_it_cannot_autosave() {
    let (folder, mut warnings) = (tempfile::tempdir().unwrap(), 0);
    let counter = Counter::new(plain(15)).autosave(folder.path().join("missing"), Duration::ZERO);
    let count = counter.run_with(|event| warnings += usize::from(matches!(event, Event::AutosaveFailed(_))));
    assert_eq!((count.unwrap().solutions, warnings), (2_279_184, 1));
}

/// Does a shard, and meddles with its file once there is a subtotal in it. Returns the last file that it saved to.
#[cfg(unix)]
fn disturbed_shard(file: &Path, meddle: impl FnOnce()) -> std::path::PathBuf {
    let (mut meddle, mut last, mut warnings) = (Some(meddle), file.to_owned(), 0);
    let watch = |event: Event| match event {
        Event::Progress(progress) if progress.done() > 0.0 => meddle.take().into_iter().for_each(|meddle| meddle()),
        Event::Saving(path) => last = path.into(),
        Event::Disturbed(_) => warnings += 1,
        _ => {}
    };
    Counter::new(plain(17)).threads(1).checkpoint(file).run_shard(Shard::new(1, 1).unwrap(), watch).unwrap();
    assert_eq!((Merged::read([&last]).unwrap().total().unwrap(), warnings), (Some(95_815_104), 1));
    last
}

#[test]
#[cfg(unix)]
fn a_file_that_is_removed_or_replaced_during_the_run_is_written_again() {
    let folder = tempfile::tempdir().unwrap();
    let (inner, copy) = (folder.path().join("inner"), folder.path().join("copy"));
    let file = inner.join("q.checkpoint");
    let start_of_file = || fs::read(&file).unwrap()[..150].to_vec();
    let ways: [&dyn Fn(); 5] = [
        &|| fs::remove_file(&file).unwrap(),
        &|| fs::remove_dir_all(&inner).unwrap(),
        &|| fs::copy(&file, &copy).and_then(|_| fs::rename(&copy, &file)).unwrap(),
        &|| fs::write(&file, start_of_file()).unwrap(),
        &|| fs::write(&file, "").unwrap(),
    ];
    for meddle in ways {
        fs::create_dir(&inner).unwrap();
        assert_eq!(disturbed_shard(&file, meddle), file);
        fs::remove_dir_all(&inner).unwrap();
    }
    fs::create_dir(&inner).unwrap();
    assert_eq!(disturbed_shard(&file, || fs::write(&file, "my notes").unwrap()), inner.join("q-2.checkpoint"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "my notes");
}

/// The first `lines` of a CPU's file, as a GPU would have left them that was stopped before its audit had finished a
/// task. The GPU multiplies each subtotal by a `factor`.
fn as_if_by_a_gpu(text: &str, lines: usize, factor: u128) -> String {
    let (header, rest) = text.split_at(text.find("worker").unwrap());
    let seed = crc32fast::hash(header.split("checksum").next().unwrap().as_bytes());
    let rewrite = |line: &str| {
        let mut words: Vec<_> = line.rsplit_once(' ').unwrap().0.split(' ').map(String::from).collect();
        match words[0].as_str() {
            "worker" => words[3] = "gpu".into(),
            _ => words[1] = (factor * words[1].parse::<u128>().unwrap()).to_string(),
        }
        let (line, mut checksum) = (words.join(" "), crc32fast::Hasher::new_with_initial(seed));
        checksum.update(line.as_bytes());
        format!("{line} {:08x}\n", checksum.finalize())
    };
    format!("{header}{}", rest.lines().take(lines).map(rewrite).collect::<String>())
}

#[test]
fn a_run_on_a_gpu_that_was_stopped_before_its_audit_is_audited_once_by_a_later_run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    let counter = Counter::new(plain(14)).engine(Engine::Stars).checkpoint(&file);
    counter.run().unwrap();
    let whole = fs::read_to_string(&file).unwrap();
    for lines in [20, usize::MAX] {
        fs::write(&file, as_if_by_a_gpu(&whole, lines, 1)).unwrap();
        for _ in 0..2 {
            assert_eq!(counter.run().unwrap().solutions, 365_596);
            assert_eq!(Merged::read([&file]).unwrap().confirmed_tasks(), 1);
        }
        fs::write(&file, as_if_by_a_gpu(&whole, lines, 2)).unwrap();
        for _ in 0..2 {
            let refusal = counter.run();
            assert!(matches!(refusal, Err(Error::Checkpoint { problem: CheckpointError::Disagreement { .. }, .. })));
        }
    }
}
