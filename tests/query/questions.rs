//! The questions about what real and made-up games mean. They need the folder that
//! `P16_REAL_GAMES` names.

use serde_json::Value;

use crate::common::{Folder, real_games};

/// Whether a printed line is the expected one. A line of CSV may have more columns.
fn fits(line: &str, expected: &str) -> bool {
    line.strip_prefix(expected).is_some_and(|rest| rest.is_empty() || rest.starts_with(','))
}

/// Packs a question's file at a level, and says whether p16 gives the question's answer.
fn is_answered(question: &Value, level: &str) -> bool {
    let folder = Folder::new();
    let file = real_games("meaning").join(question["file"].as_str().unwrap());
    let pack = ["pack", file.to_str().unwrap(), "-o", "x.p16a", "--level", level];
    if let Some(word) = question["refused"].as_str() {
        return folder.fails(1, &pack).replace(file.to_str().unwrap(), "").contains(word);
    }
    folder.ok(&pack);
    let texts = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
    let command = texts(&question["command"]);
    let command: Vec<&str> =
        command.iter().map(|it| if it == "{}" { "x.p16a" } else { it }).collect();
    if let Some(fields) = question["fields"].as_object() {
        let answer = &folder.json(&command)[0];
        let at = |path: &str| answer.pointer(&format!("/{}", path.replace('.', "/")));
        return fields.iter().all(|(path, value)| at(path) == Some(value));
    }
    let (printed, expected) = (folder.text(&command), texts(&question["lines"]));
    printed.lines().count() == expected.len()
        && printed.lines().zip(&expected).all(|(line, expected)| fits(line, expected))
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn the_questions_about_facts_and_notes_get_their_answers() {
    let lines = std::fs::read_to_string(real_games("meaning/questions.jsonl")).unwrap();
    let mut questions: Vec<Value> =
        lines.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    // The others are requests to the server.
    questions.retain(|it| it["get"].is_null());
    assert!(questions.len() > 20);
    questions.retain(|question| !["fast", "best"].iter().all(|level| is_answered(question, level)));
    assert_eq!(questions.iter().map(|it| &it["file"]).collect::<Vec<_>>(), [&Value::Null; 0]);
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn a_month_of_lichess_has_no_repeats_and_its_copy_has_only_repeats() {
    let folder = Folder::new();
    let month = real_games("corpus/test/dump-2013-01.pgn.zst");
    folder.ok(&["pack", month.to_str().unwrap(), "-o", "x.p16a"]);
    assert_eq!(folder.text(&["find", "x.p16a", "x.p16a", "--unique", "--count"]), "121332\n");
}
