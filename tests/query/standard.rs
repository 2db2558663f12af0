//! `--format standard` and `--strip`, on text that is as far from the standard as p16 can read.

use crate::LEVELS;
use crate::common::Folder;

const SOURCE: &[u8] = b"; About this file\r\n[white \"R\xE9ti \"The\" C:\\\"]\r\n[Zeta \"1\"]\r\n\
    [UTCDate \"2024-3-5\"]\r\n[Eco-code \"A00\"]\r\n[Zeta \"2\"]\r\n[Result \"1-0\"]\r\n\r\n\
    {Start} 1.e2-e4! {[%clk 0:03:00] Good\r\n {nested} } $14 e7e5 (1...c5 2.Ng1f3?! +- (2.c3) d6) \
    ( {Idea} ) (1...e6 2.Ke3 (2.d4) d5) 2.Nf3 {[%eval 0.2]} Nc6 ; To the end\r\n1-0 {After}\r\n";

const TAGS: &str = "[Event \"?\"]\n[Site \"?\"]\n[Date \"2024.03.05\"]\n[Round \"?\"]\n\
    [White \"Réti \\\"The\\\" C:\\\\\"]\n[Black \"?\"]\n[Result \"1-0\"]\n";
const OTHER_TAGS: &str = "[Eco_code \"A00\"]\n[UTCDate \"2024-3-5\"]\n[Zeta \"1\"]\n";

fn packed(text: impl AsRef<[u8]>, level: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("x.pgn", text);
    folder.ok(&[&["pack", "x.pgn"], level].concat());
    folder
}

#[test]
fn any_source_comes_out_in_export_format() {
    for level in LEVELS {
        let text = packed(SOURCE, level).text(&["find", "x.p16a", "--format", "standard"]);
        let movetext = "{ About this file } { Start } 1. e4 $1 $14 { [%clk 0:03:00] Good (nested) }\n\
            1... e5 (1... c5 2. Nf3 $6 $18 (2. c3) 2... d6) { Idea } (1... e6 { Ke3 (2.d4)\n\
            d5 }) 2. Nf3 { [%eval 0.2] } 2... Nc6 { To the end } { After } 1-0\n\n";
        assert_eq!(text, format!("{TAGS}{OTHER_TAGS}\n{movetext}"));
        assert_eq!(packed(&text, &[]).text(&["get", "x.p16a", "1", "--format", "standard"]), text);
    }
}

#[test]
fn each_part_is_stripped_by_itself() {
    let folder = packed(SOURCE, &[]);
    let stripped = |list| folder.text(&["find", "x.p16a", "--strip", list]);
    assert_eq!(stripped("all"), format!("{TAGS}\n1. e4 e5 2. Nf3 Nc6 1-0\n\n"));
    let bare = "1. e4 e5 (1... c5 2. Nf3 (2. c3) 2... d6) (1... e6) 2. Nf3 Nc6 1-0\n\n";
    assert_eq!(stripped("Comments, marks"), format!("{TAGS}{OTHER_TAGS}\n{bare}"));
    let parts = [("comments", "Good"), ("variations", "c5"), ("marks", "$"), ("tags", "Zeta")];
    let commands = [("clocks", "%clk"), ("evals", "%eval")];
    for (list, _) in parts.iter().chain(&commands) {
        for (part, sign) in parts.iter().chain(&commands) {
            let is_gone = list == part || *list == "comments" && sign.starts_with('%');
            assert_eq!(stripped(list).contains(sign), !is_gone, "{list}: {sign}");
        }
    }
    assert!(
        folder.fails(2, &["find", "x.p16a", "--strip", "moves"]).contains("not one of comments")
    );
    folder.fails(2, &["find", "x.p16a", "--strip", "all", "--format", "uci"]);
    folder.fails(2, &["find", "x.p16a", "--strip", "all", "-o", "y.p16a"]);
}

#[test]
fn the_start_survives_stripping() {
    let source = "[variant \"fischerandom\"]\n[FEN \"rk2r3/4p3/8/8/8/8/8/RK2R3 b EAea - hmvc 3; fmvn 9;\"]\n\n0-0 *";
    let text = packed(source, &[]).text(&["find", "x.p16a", "--strip", "all"]);
    let end = "[FEN \"rk2r3/4p3/8/8/8/8/8/RK2R3 b KQkq - 3 9\"]\n[SetUp \"1\"]\n[Variant \"Chess960\"]\n\n9... O-O *\n\n";
    assert!(text.ends_with(end), "{text}");
}

#[test]
fn a_problem_game_is_printed_up_to_its_problem_with_a_warning() {
    let folder =
        packed("[Result \"0-1\"]\n\n1. e4 {Kept} e5 (1... c5) 2. Ke3 {Lost} Nc6 0-1\n", &[]);
    let output = folder.run(&["find", "x.p16a", "--format", "standard"]);
    assert!(output.stdout.ends_with(b"\n\n1. e4 { Kept } 1... e5 (1... c5) 0-1\n\n"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("game 1: printed up to its problem"));
    let quiet = folder.run(&["get", "x.p16a", "1", "--strip", "all", "-q"]);
    assert!(String::from_utf8_lossy(&quiet.stderr).contains("1 problem game printed only in part"));
}

#[test]
fn no_line_of_a_comment_starts_like_an_escape_or_a_tag() {
    let text = packed(format!("1. e4 {{{}}} *", "so 5 % [sic] ".repeat(99)), &[])
        .text(&["find", "x.p16a", "--format", "standard"]);
    let mut lines = text.lines().skip(8);
    assert!(lines.all(|line| line.len() < 80 && !line.starts_with(['%', '['])), "{text}");
}
