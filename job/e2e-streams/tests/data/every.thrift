enum Level { LOW, HIGH = 5, HIGHEST }

struct Inner {
  1: Level level
  20: optional string note
}

struct Every {
  1: bool flag
  2: byte tiny
  3: i16 small
  4: i64 large
  5: double ratio
  6: string text
  7: string price
  8: i32 day
  9: i64 at
  10: list<bool> flags
  11: map<string, i32> counts
  12: list<Inner> inners
  // The pipeline does not declare this.
  99: optional map<i32, list<Inner>> other
  300: optional Inner inner
}
