// The answers of the server's `/api`, which `src/serve/browse` writes.

export interface Position {
  fen: string;
  check: boolean;
}

/** What the comments at one place say. */
export interface Said {
  comment?: string;
  /** An engine's other figures, such as `n=1077932204`. */
  details?: string;
  /** Arrows and circles, such as `Ge2e4` and `Rd5`. */
  shapes?: string[];
}

/** A move, and the position after it. In `uci`, a king castles by taking its rook. */
export interface Move extends Position, Said {
  uci: string;
  san: string;
  nags?: number[];
  /** The lines that stand after it in the text. */
  lines?: number[];
  /** Its number among the moves of all side lines. */
  number?: number;
  millis?: number | null;
  spent?: number | null;
  eval?: Eval | null;
  depth?: number | null;
}

/** A line, and how many of its moves are played. */
export type Place = [number, number];

/** The main line, a side line or an engine's line. Its comment stands before its first move. */
export interface Line extends Said {
  /** The position in which it starts. */
  from?: Place;
  /** The move after which it stands in the text. */
  owner?: Place;
  /** The half-moves before it, counted from White's first move. */
  plies_before: number;
  is_engine?: boolean;
  moves: Move[];
}

export type Eval = { cp: number } | { mate: number };

export interface LegalMove {
  uci: string;
  /** The other way to make it: for castling, with the square where the king ends up. */
  alias: string;
  san: string;
}

export interface BoardLine {
  /** The FEN that was asked for, unless it was no position. */
  fen: string;
  start: Position;
  plies_before: number;
  plies: Move[];
  legal: LegalMove[];
  ending: string | null;
  opening: { eco: string; name: string } | null;
  /** Why the line stops short of the one that was asked for. */
  problem: string | null;
}

export type Pasted =
  | { continues: true; moves: string[] }
  | { continues?: undefined; variant: string; fen: string; moves: string[] };

export interface Tally {
  games: number;
  white: number;
  draws: number;
  black: number;
  average_elo: number | null;
}

export interface Summary {
  link: string;
  names: [string | null, string | null];
  ratings: [number | null, number | null];
  result: string;
  speed: string | null;
  /** `yyyymmdd`, with 0 for an unknown month or day. */
  date: number | null;
  event: string | null;
  plies: number;
  /** The moves that a search matched: by their plies in the main line, and by `Move.number`. */
  matched: { main: number[]; side: number[] };
  is_for_black: boolean;
}

export interface Page {
  games: Summary[];
  more: boolean;
  page_games: number;
}

export interface Start {
  fen: string;
  games: number;
}

export interface Explored extends Tally {
  moves: (Tally & { uci: string; san: string })[];
  top: Summary[];
  notices: string[];
}

export interface Game {
  link: string;
  tags: [string, string][];
  variant: string | null;
  /** Empty for the usual start. */
  fen: string;
  start: Position | null;
  /** Each player's time at the start, the first mover's first. Null if the game has no clocks. */
  clocks: [number | null, number | null] | null;
  lines: Line[];
  result: string;
  notices: string[];
  /** The text of a game that cannot be replayed to its end. */
  text: string | null;
}

export interface Archive {
  name: string;
  games: number;
  level: string | null;
  source_bytes: number;
  archive_bytes: number;
  index_bytes: number | null;
}

export interface Archives {
  archives: Archive[];
  columns: [string, number][];
  variants: string[];
  notices: string[];
}

export type StatsRow = Tally & { key: string | null };

export interface Stats extends Tally {
  unit: string;
  ratings: StatsRow[];
  speeds: StatsRow[];
  dates: StatsRow[];
}

/** By path. */
export interface Answers {
  line: BoardLine;
  paste: Pasted;
  explore: Explored;
  starts: Start[];
  games: Page;
  names: { name: string; games: number }[];
  progress: { share: number | null; has_ended: boolean; failure: string | null } | null;
  count: { games: number; notices: string[] };
  archives: Archives;
  stats: Stats;
  [game: `game/${string}`]: Game;
}

/** One of the page's views. */
export interface View {
  element: HTMLElement;
  /** Shows the state that the address holds. */
  update(): void;
  /** Stops its requests. */
  leave(): void;
  /** Acts on a key that no field has taken, and says whether it did. */
  press?(key: string): boolean;
}
