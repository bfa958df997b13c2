use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub struct Sale {
    pub id: i64,
    pub shop: i64,
    pub units: i64,
    pub note: String,
}

pipeline! {
    pub fn copy(sales: { id: i64 }) -> { .. } { sales }

    pub fn sorted(sales: Table<Sale>) -> Table<Sale> { sales.sort_by(desc(units), note) }

    /// It has a group for each row.
    pub fn by_note(sales: Table<Sale>) -> { note: String, n: i64, units: i64 } {
        sales.group_by(note).agg(n = count(), units = sum(units))
    }

    pub fn distinct_notes(sales: Table<Sale>) -> { notes: i64, n: i64 } {
        sales.agg(notes = count_distinct(note), n = count())
    }

    pub fn paired(sales: Table<Sale>) -> { id: i64, note: String, next: Option<String> } {
        flow following = sales.map(id = |id| id - 1).rename(next = note).select(id, next);
        sales.left_join(following, id).select(id, note, next)
    }

    /// A few keys have all the rows of the right side.
    pub fn by_shop(sales: Table<Sale>) -> { id: i64, note: String, n: i64 } {
        sales.group_by(shop).agg(n = count()).join(sales, shop).select(id, note, n)
    }

    pub fn numbered(sales: Table<Sale>) -> { n: i64, before: Option<i64>, total: i64, .. } {
        sales.group_by(shop).over(n = number(), before = lag(id), total = sum(units))
    }

    pub fn running(sales: Table<Sale>) -> { total: i64, .. } { sales.over(total = scan(0, |total, units| total + units)) }

    /// Each result fails in another kind of closure if a sale has the `bad` id.
    pub fn failing(sales: Table<Sale>, place: &str, bad: i64) -> { shop: i64, n: i64 } {
        let fails = |here: &str| if place == here { bad } else { -1 };
        let (read, joined, paired, folded, grouped) =
            (fails("read"), fails("joined"), fails("paired"), fails("folded"), fails("grouped"));
        flow shops = sales.distinct(shop).select(shop).map(open = true);
        sales.assert(|id| id != read, "the id is good")
            .join(shops, shop, |id, open| open && 1 / (id - paired) != 2)
            .try_map(units = |id, units| if id == joined { Err("no \"units\"\n\\ here") } else { Ok(units) })
            .group_by(shop)
            .agg(n = fold(0, |n, id, units| n + units + 1 / (id - folded) / 2), last = max(id))
            .filter(|last| 1 / (last - grouped) != 2)
            .select(shop, n)
    }

    pub fn split(sales: Table<Sale>, bad: i64) -> ({ id: i64 }, { shop: i64, units: i64 }) {
        (
            sales.filter(|units| units > 1).select(id),
            sales.assert(|id| id != bad, "the id is good").group_by(shop).agg(units = sum(units)).inspect(),
        )
    }

    /// The sale with the id `gate` makes the file `NAME.reached`, and waits until there is a file `NAME.open`.
    pub fn gated(sales: Table<Sale>, gate: i64, name: &str) -> { shop: i64, units: i64 } {
        sales.group_by(id, shop).agg(units = sum(units))
            .filter(|id| id != gate || pass(name))
            .group_by(shop).agg(units = sum(units))
    }

    /// Its steps depend on the process that makes them.
    pub fn unsteady(sales: Table<Sale>) -> Table<Sale> { sales.limit(i64::from(std::process::id())) }
}

fn pass(name: &str) -> bool {
    // Renamed, so that whoever sees the file can read it.
    std::fs::write(format!("{name}.new"), std::process::id().to_string()).unwrap();
    std::fs::rename(format!("{name}.new"), format!("{name}.reached")).unwrap();
    while !std::fs::exists(format!("{name}.open")).unwrap() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    true
}
