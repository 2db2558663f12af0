//! Tests of reading and rendering whole games.
