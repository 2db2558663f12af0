//! `find -o x.p16a` makes an archive that unpacks to exactly what `find` prints.

use std::path::Path;

use p16::{Archive, Format, Job, Selection};

use crate::common::{Folder, real_games};

/// Returns whether the file could be packed, and so was compared.
fn compare(folder: &Folder, input: &Path, label: &str) -> bool {
    let mut job = Job::new().threads(1).overwrite(true);
    let [packed, printed, extracted, unpacked] = ["a", "b", "c", "d"].map(|name| folder.path(name));
    if job.pack(&[input], &packed, Default::default()).is_err() {
        return false;
    }
    let games = Selection::open(&packed).unwrap();
    job.print(&games, &printed, Format::Pgn).unwrap();
    job.extract(&games, &extracted, Default::default()).unwrap();
    job.unpack(&Archive::open(&extracted).unwrap(), &unpacked).unwrap();
    assert!(folder.read("b") == folder.read("d"), "{label}");
    true
}

#[test]
fn the_texts_agree_wherever_a_game_is_cut_or_its_line_ends_change() {
    const TEXT: &str = "\u{FEFF}[White \"Ann\"]\n[Black \"Bob\"]\n\n1. e4 {a\nb} e5 *\n[White \"Cy\"]\n\n1. d4 *\n";
    let folder = Folder::new();
    let mut compared = 0;
    for line_end in ["\n", "\r\n", "\r"] {
        let text = TEXT.replace('\n', line_end).into_bytes();
        for cut in 0..=text.len() {
            let (before, after) = text.split_at(cut);
            let inserted = [&b"\n"[..], b"\r", b"\r\n[White \"Di\"]\r\n"]
                .map(|it| [before, it, after].concat());
            for mutated in inserted.into_iter().chain([before.to_vec()]) {
                let label = mutated.escape_ascii().to_string();
                compared += usize::from(compare(&folder, &folder.write("in", mutated), &label));
            }
        }
    }
    assert!(compared > 600, "{compared}");
}

#[test]
#[ignore = "needs real games"]
fn the_texts_agree_for_every_odd_file() {
    let folder = Folder::new();
    let mut folders = vec![real_games("wild")];
    let mut compared = 0;
    while let Some(next) = folders.pop() {
        for path in next.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                compared += usize::from(compare(&folder, &path, &path.to_string_lossy()));
            }
        }
    }
    assert!(compared > 130, "{compared}");
}
