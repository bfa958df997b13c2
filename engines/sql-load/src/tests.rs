use pipeline_test::prelude::*;

#[derive(Schema)]
struct Order {
    id: i64,
    day: Date,
    cents: i64,
}

pipeline! {
    extern "sql" fn load(
        #[schema(rename = "warehouse.orders")] loaded: Table<Order>,
        #[schema(rename = "raw.orders")] arrived: Table<Order>,
        until: Date,
    ) -> Table<Order> = crate::LOAD;
}

pipeline_test! {
    test adds_each_new_order_once {
        given loaded = [(id, day, cents), (1, "2027-01-01", 500)];
        given arrived = [
            (id, day,          cents),
            (1,  "2027-01-01", 500),
            (2,  "2027-01-02", 700),
            (2,  "2027-01-02", 700),
            (3,  "2027-01-03", 900),
        ];
        expect load(loaded, arrived, "2027-01-02") == [
            (id, day,          cents),
            (1,  "2027-01-01", 500),
            (2,  "2027-01-02", 700),
        ];
    }

    #[cases(24)]
    test loading_again_changes_nothing {
        given arrived: Order = any();
        flow once = load([], arrived, "2027-01-02");
        expect load(once, arrived, "2027-01-02") == once;
    }
}
