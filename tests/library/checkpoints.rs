use crate::plain;
use nqueens::{Cancel, CheckpointError, Counter, Engine, Error, Event, Merged, Shard};
use std::fs;
use std::path::Path;
use std::time::Duration;

/// The text of a finished count in format 1 and in format 2. A file keeps the format of its header.
fn in_both_formats(counter: &Counter, file: &Path) -> [Vec<u8>; 2] {
    counter.run().unwrap();
    let second = fs::read_to_string(file).unwrap();
    let fields = second[..second.find("checksum").unwrap()].replace("checkpoint 2", "checkpoint 1");
    fs::write(file, format!("{fields}checksum {:08x}\n", crc32fast::hash(fields.as_bytes()))).unwrap();
    counter.run().unwrap();
    let first = fs::read_to_string(file).unwrap();
    assert!(first.lines().skip(10).all(|line| line.split(' ').count() == 3) && second.contains("\nworker "));
    [first.into(), second.into()]
}

#[test]
fn a_file_cut_at_any_offset_resumes_to_the_right_total() {
    let folder = tempfile::tempdir().unwrap();
    let (file, puzzle) = (folder.path().join("file"), plain(9).with_block((0, 1)).unwrap());
    let (counter, expected) = (Counter::new(puzzle).checkpoint(&file), Counter::new(puzzle).run().unwrap().solutions);
    for whole in in_both_formats(&counter, &file) {
        for (len, zeros) in (0..=whole.len()).flat_map(|len| [(len, 0), (len, whole.len() - len)]) {
            // A power cut can leave the full length, with zeros for what was not written.
            fs::write(&file, [&whole[..len], &vec![0; zeros]].concat()).unwrap();
            assert_eq!(counter.run().unwrap().solutions, expected, "cut at {len}, {zeros} zeros");
            assert_eq!(Merged::read([&file]).unwrap().total().unwrap(), Some(expected), "cut at {len}");
        }
    }
}

#[test]
fn a_file_corrupted_at_any_offset_gives_the_right_total_or_an_error_and_stays_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    let counter = Counter::new(plain(9)).checkpoint(&file);
    for whole in in_both_formats(&counter, &file) {
        let mut refused = 0;
        for offset in 0..whole.len() {
            for byte in [whole[offset] ^ 1, whole[offset] ^ 0x80, b'7', b' ', b'\n', 0] {
                let corrupted = [&whole[..offset], &[byte], &whole[offset + 1..]].concat();
                fs::write(&file, &corrupted).unwrap();
                let merged = Merged::read([&file]).and_then(|merged| merged.total());
                assert!(matches!(merged, Ok(None | Some(352)) | Err(_)), "{byte} at {offset}");
                match counter.run() {
                    Ok(count) => assert_eq!(count.solutions, 352, "{byte} at {offset}"),
                    Err(_) => {
                        assert_eq!(fs::read(&file).unwrap(), corrupted);
                        refused += 1;
                    }
                }
            }
        }
        assert!(refused > 4 * whole.len());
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
