enum Action {
  IMPRESSION = 1,
  CLICK = 2,
}

struct Ad {
  1: required string campaign
  2: required i64 bid_micros
}

struct Viewer {
  1: required string country
  2: required bool is_bot
}

struct Event {
  1: required string id
  // Microseconds since 1970.
  2: required i64 at
  3: required Action action
  4: required Ad ad
  5: optional Viewer viewer
}
