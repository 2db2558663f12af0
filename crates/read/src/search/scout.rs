//! Reads a query in the JSON language of Scoutfish as steps for the matcher.
//! An error gives the path to the mistake, such as `sequence[1].white-move`.

use serde_json::{Map, Value};

use super::matcher::{MAX_STEPS, MoveRule, QueryStep};
use super::material::{Imbalance, Material};
use p16_chess::game::excerpt;
use p16_chess::pgn::parse_move;
use p16_chess::rules::{Ending, Pattern, read_placement};
use p16_chess::word::{Bitboard, Color, Outcome, Role};

const MAX_QUERY_BYTES: usize = 1 << 20;
const RULES: &str = "sub-fen, material, imbalance, white-move, black-move, moved, captured, \
    stm, result, result-type, pass";

/// Which of the games that match are kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Paging {
    pub skip: u64,
    pub limit: Option<u64>,
}

pub fn read(text: &str) -> Result<(Vec<QueryStep>, Paging), String> {
    if text.len() > MAX_QUERY_BYTES {
        return Err("a query may have at most 1 MiB of text".to_owned());
    }
    let query: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .map_err(|cause| format!("the query is not JSON: {cause}"))?;
    let mut query = object(&query, "the query")?.clone();
    let mut count = |key| match query.remove(key) {
        None => Ok(0),
        Some(value) => value.as_u64().ok_or_else(|| unexpected(key, "a number of games", &value)),
    };
    // A limit of 0 is none.
    let paging = Paging { skip: count("skip")?, limit: Some(count("limit")?).filter(|&it| it > 0) };
    let mut steps = Vec::new();
    match nested(&query, "", "sequence")? {
        Some(items) => {
            for (path, item) in items {
                read_streak_or_condition(item, &path, &mut steps)?;
            }
        }
        None => read_streak_or_condition(&query, "", &mut steps)?,
    }
    if steps.len() > MAX_STEPS {
        return Err(format!(
            "a query may have {MAX_STEPS} conditions, and this has {}",
            steps.len()
        ));
    }
    Ok((steps, paging))
}

type Object = Map<String, Value>;

fn unexpected(path: &str, expected: &str, found: &Value) -> String {
    format!("{path}: expected {expected}, found {}", excerpt(found.to_string().as_bytes()))
}

fn object<'a>(value: &'a Value, path: &str) -> Result<&'a Object, String> {
    value
        .as_object()
        .ok_or_else(|| unexpected(path, r#"an object like {"white-move": "e4"}"#, value))
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}

/// The conditions of a sequence or a streak, with their paths, if the object is one.
fn nested<'a>(
    parent: &'a Object,
    path: &str,
    key: &str,
) -> Result<Option<Vec<(String, &'a Object)>>, String> {
    let Some(value) = parent.get(key) else { return Ok(None) };
    if let Some(other) = parent.keys().find(|other| *other != key) {
        return Err(format!(
            "{}: it cannot stand beside \"{key}\"; put it inside",
            join(path, other)
        ));
    }
    let path = join(path, key);
    let items = value.as_array().filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| unexpected(&path, "a list of conditions", value))?;
    let with_path = |(at, item)| {
        let path = format!("{path}[{at}]");
        object(item, &path).map(|item| (path, item))
    };
    items.iter().enumerate().map(with_path).collect::<Result<_, _>>().map(Some)
}

fn read_streak_or_condition(
    item: &Object,
    path: &str,
    steps: &mut Vec<QueryStep>,
) -> Result<(), String> {
    let conditions = nested(item, path, "streak")?.unwrap_or_else(|| vec![(path.to_owned(), item)]);
    for (at, (path, rules)) in conditions.into_iter().enumerate() {
        if rules.is_empty() {
            let place = if path.is_empty() { "the query" } else { &path };
            return Err(format!(r#"{place}: it has no rule; {{"pass": ""}} matches any position"#));
        }
        let mut step = QueryStep { is_consecutive: at > 0, ..QueryStep::default() };
        for (key, value) in rules {
            read_rule(key, value, &join(&path, key), &mut step)?;
        }
        steps.push(step);
    }
    Ok(())
}

fn read_rule(key: &str, value: &Value, path: &str, step: &mut QueryStep) -> Result<(), String> {
    match key {
        "sub-fen" => {
            // Only the placement of a whole FEN counts.
            let read =
                |fen: &str| read_placement(fen.split_whitespace().next().unwrap_or_default());
            step.placements = list(value, path, read)?;
        }
        "material" => step.materials = list(value, path, material)?,
        "imbalance" => step.imbalances = list(value, path, Imbalance::read)?,
        // Where both are given, a move of either list matches.
        "white-move" => step.moves.extend(list(value, path, |san| move_rule(Color::White, san))?),
        "black-move" => step.moves.extend(list(value, path, |san| move_rule(Color::Black, san))?),
        "moved" => step.movers = text(value, path, roles)?,
        "captured" if value == "" => step.victims = vec![None],
        "captured" => step.victims = text(value, path, roles)?.into_iter().map(Some).collect(),
        "stm" => {
            let sides = [("white", Color::White), ("black", Color::Black)];
            step.turn = Some(text(value, path, |name| one_of(&sides, name))?);
        }
        "result" => {
            let outcomes = Outcome::ALL.map(|outcome| (outcome.as_str(), outcome));
            step.outcomes = list(value, path, |name| one_of(&outcomes, name))?;
        }
        "result-type" => {
            let endings = [("mate", Ending::Checkmate), ("stalemate", Ending::Stalemate)];
            step.endings = list(value, path, |name| one_of(&endings, name))?;
        }
        "pass" => {}
        "sequence" | "skip" | "limit" => return Err(format!("{path}: it goes at the top alone")),
        "streak" => return Err(format!("{path}: a streak cannot hold another")),
        _ => return Err(format!("{path}: there is no such rule; there are {RULES}")),
    }
    Ok(())
}

fn text<T>(
    value: &Value,
    path: &str,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<T, String> {
    let text = value.as_str().ok_or_else(|| unexpected(path, "a string", value))?;
    read(text.trim()).map_err(|cause| format!("{path}: {cause}"))
}

/// Reads one string, or a list of them.
fn list<T>(
    value: &Value,
    path: &str,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let Some(items) = value.as_array().filter(|items| !items.is_empty()) else {
        return text(value, path, read).map(|item| vec![item]);
    };
    items.iter().enumerate().map(|(at, item)| text(item, &format!("{path}[{at}]"), &read)).collect()
}

fn one_of<T: Copy>(known: &[(&str, T)], name: &str) -> Result<T, String> {
    known.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1).ok_or_else(|| {
        let names: Vec<&str> = known.iter().map(|it| it.0).collect();
        format!("\"{name}\" is not one of {}", names.join(", "))
    })
}

fn roles(letters: &str) -> Result<Vec<Role>, String> {
    if letters.is_empty() {
        return Err("expected pieces, like KP".to_owned());
    }
    letters.chars().map(super::material::role_of).collect()
}

/// Reads `KBNKP`, where the second king starts Black's pieces, or `KBNvKP`.
fn material(code: &str) -> Result<Material, String> {
    match code.to_ascii_uppercase().match_indices('K').collect::<Vec<_>>()[..] {
        _ if code.contains('v') => Material::read(code),
        [(0, _), (black, _)] => Material::read(&format!("{}v{}", &code[..black], &code[black..])),
        _ => Err(format!(
            "\"{code}\" is not White's pieces and Black's, each from its K, like KBNKP"
        )),
    }
}

fn move_rule(side: Color, san: &str) -> Result<MoveRule, String> {
    let bare = san.trim_end_matches(['!', '?']);
    let mut pattern =
        parse_move(bare.as_bytes()).ok_or_else(|| format!("\"{san}\" is not a move"))?;
    let must_capture = bare.contains('x');
    // To Scoutfish `e5` is any pawn move to e5, as `Ne5` is any knight's.
    if let Pattern::Move { role: Some(Role::Pawn), from, to, .. } = &mut pattern
        && bare.as_bytes().starts_with(&to.name())
    {
        *from = Bitboard::FULL;
    }
    Ok(MoveRule { side, pattern, must_capture })
}
