use pt::prelude::*;

pipeline! {
    fn between(sales: { units: i64 }, range: (i64, i64)) -> { .. } {
        sales.filter(|units| range.0 <= units && units <= range.1)
    }
}

jobs::main!(between);
