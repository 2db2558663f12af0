//! The openings that the sample's games begin with.

pub struct Opening {
    /// How often it is played, beside the others.
    pub share: usize,
    pub eco: &'static str,
    pub name: &'static str,
    pub moves: &'static str,
}

macro_rules! openings {
    ($($share:literal $eco:literal $name:literal $moves:literal)*) => {
        &[$(Opening { share: $share, eco: $eco, name: $name, moves: $moves }),*]
    };
}

pub const ALL: &[Opening] = openings! {
    2 "A01" "Nimzo-Larsen Attack: Modern Variation" "b3 e5 Bb2 Nc6 e3 Nf6 Bb5 Bd6"
    2 "A07" "King's Indian Attack" "Nf3 d5 g3 Nf6 Bg2 e6 O-O Be7 d3 O-O"
    3 "A29" "English Opening: Four Knights" "c4 e5 Nc3 Nf6 Nf3 Nc6 g3 d5 cxd5 Nxd5 Bg2 Nb6"
    1 "A90" "Dutch Defense: Stonewall Variation" "d4 f5 c4 Nf6 g3 e6 Bg2 d5 Nf3 c6 O-O Bd6"
    7 "B01" "Scandinavian Defense: Main Line" "e4 d5 exd5 Qxd5 Nc3 Qa5 d4 Nf6 Nf3 c6"
    1 "B03" "Alekhine Defense: Exchange Variation" "e4 Nf6 e5 Nd5 d4 d6 c4 Nb6 exd6 cxd6"
    3 "B08" "Pirc Defense: Classical Variation" "e4 d6 d4 Nf6 Nc3 g6 Nf3 Bg7 Be2 O-O O-O"
    4 "B12" "Caro-Kann Defense: Advance Variation" "e4 c6 d4 d5 e5 Bf5 Nf3 e6 Be2 c5"
    3 "B18" "Caro-Kann Defense: Classical Variation" "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Bf5 Ng3 Bg6"
    3 "B22" "Sicilian Defense: Alapin Variation" "e4 c5 c3 Nf6 e5 Nd5 d4 cxd4 Nf3 Nc6"
    3 "B76" "Sicilian Defense: Dragon Variation, Yugoslav Attack"
        "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 g6 Be3 Bg7 f3 O-O Qd2 Nc6 O-O-O"
    6 "B90" "Sicilian Defense: Najdorf Variation" "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be3 e5"
    3 "C01" "French Defense: Exchange Variation" "e4 e6 d4 d5 exd5 exd5 Nf3 Nf6 Bd3 Bd6"
    4 "C02" "French Defense: Advance Variation" "e4 e6 d4 d5 e5 c5 c3 Nc6 Nf3 Qb6"
    2 "C29" "Vienna Game: Vienna Gambit" "e4 e5 Nc3 Nf6 f4 d5 fxe5 Nxe4 Nf3"
    2 "C37" "King's Gambit Accepted" "e4 e5 f4 exf4 Nf3 g5 Bc4"
    4 "C41" "Philidor Defense: Exchange Variation" "e4 e5 Nf3 d6 d4 exd4 Nxd4 Nf6 Nc3 Be7"
    3 "C42" "Petrov's Defense: Classical Attack" "e4 e5 Nf3 Nf6 Nxe5 d6 Nf3 Nxe4 d4 d5 Bd3"
    5 "C45" "Scotch Game: Classical Variation" "e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Bc5 Be3 Qf6 c3 Nge7"
    8 "C54" "Italian Game: Giuoco Pianissimo" "e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 d3 d6 O-O O-O"
    3 "C57" "Italian Game: Two Knights Defense, Fried Liver Attack"
        "e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5 d5 exd5 Nxd5 Nxf7 Kxf7 Qf3+ Ke6"
    2 "C67" "Ruy Lopez: Berlin Defense"
        "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Nxe4 d4 Nd6 Bxc6 dxc6 dxe5 Nf5 Qxd8+ Kxd8"
    4 "C88" "Ruy Lopez: Closed" "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 O-O"
    7 "D02" "Queen's Pawn Game: London System" "d4 d5 Nf3 Nf6 Bf4 e6 e3 c5 c3 Nc6 Nbd2 Bd6"
    3 "D17" "Slav Defense: Czech Variation" "d4 d5 c4 c6 Nf3 Nf6 Nc3 dxc4 a4 Bf5 e3 e6"
    2 "D27" "Queen's Gambit Accepted" "d4 d5 c4 dxc4 Nf3 Nf6 e3 e6 Bxc4 c5 O-O a6"
    5 "D55" "Queen's Gambit Declined" "d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7 e3 O-O Nf3"
    1 "D85" "Grünfeld Defense: Exchange Variation"
        "d4 Nf6 c4 g6 Nc3 d5 cxd5 Nxd5 e4 Nxc3 bxc3 Bg7"
    2 "E32" "Nimzo-Indian Defense: Classical Variation"
        "d4 Nf6 c4 e6 Nc3 Bb4 Qc2 O-O a3 Bxc3+ Qxc3"
    3 "E94" "King's Indian Defense: Orthodox Variation"
        "d4 Nf6 c4 g6 Nc3 Bg7 e4 d6 Nf3 O-O Be2 e5 O-O"
};
