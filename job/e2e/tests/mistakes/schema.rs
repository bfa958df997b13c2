use pt::prelude::*;

#[derive(Schema)]
struct Sale {
    units: i64,
}

jobs::main!(Sale);
