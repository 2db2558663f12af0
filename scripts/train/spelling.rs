//! Counts the letters of players' names. Only the counts are kept, and no name.

use std::collections::BTreeSet;

use p16_codec::best1::spelling::{CLASSES, CONTEXTS, ENDINGS, SYMBOLS, TOTAL, contexts, symbol_of};

type Row = [f64; SYMBOLS];

/// Probabilities from counts, smoothed as if `strength` more samples had followed `prior`.
fn smoothed(counts: &Row, prior: &Row, strength: f64) -> Row {
    let total: f64 = counts.iter().sum();
    std::array::from_fn(|symbol| (counts[symbol] + strength * prior[symbol]) / (total + strength))
}

fn sum(rows: &[Row]) -> Row {
    std::array::from_fn(|symbol| rows.iter().map(|row| row[symbol]).sum())
}

pub fn train(names: &BTreeSet<Vec<u8>>) -> Vec<u8> {
    let mut counts = vec![[0.0; SYMBOLS]; CONTEXTS];
    let mut endings = [(0.0, 0.0); ENDINGS];
    for name in names {
        for len in 0..=name.len() {
            let (context, ending) = contexts(&name[..len]);
            endings[ending].1 += 1.0;
            match name.get(len) {
                Some(&byte) => counts[context][symbol_of(byte)] += 1.0,
                None => endings[ending].0 += 1.0,
            }
        }
    }
    let overall = smoothed(&sum(&counts), &[1.0 / SYMBOLS as f64; SYMBOLS], 5000.0);
    let mut file = Vec::new();
    for rows in counts.chunks(CLASSES) {
        let after_one = smoothed(&sum(rows), &overall, 60.0);
        for row in rows {
            let spare = f64::from(TOTAL) - SYMBOLS as f64;
            let mut weights =
                smoothed(row, &after_one, 50.0).map(|share| 1 + (share * spare) as u16);
            weights[0] += TOTAL as u16 - weights.iter().sum::<u16>();
            file.extend(weights.map(u16::to_le_bytes).as_flattened());
        }
    }
    let chance = |(ended, all): (f64, f64)| {
        ((ended + 0.3) / (all + 2.0) * 65_536.0).clamp(8.0, 63_000.0) as u16
    };
    file.extend(endings.map(chance).map(u16::to_le_bytes).as_flattened());
    file
}
