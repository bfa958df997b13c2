//! A small shop's warehouse: raw orders are staged, priced, and rolled up by day and by customer. Money is `Decimal`.

use pipeline_test::prelude::*;

/// An order as the web shop exports it, with dates and statuses as text.
#[derive(Schema, Clone, Debug)]
pub struct RawOrder {
    pub order_id: i64,
    pub customer_id: i64,
    pub placed: String,
    pub status: String,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Paid,
    Returned,
}

#[derive(Schema, Clone, Debug)]
pub struct Order {
    pub order_id: i64,
    pub customer_id: i64,
    pub day: Date,
    pub status: Status,
}

#[derive(Schema, Clone, Debug)]
pub struct Item {
    pub order_id: i64,
    pub qty: i64,
    #[schema(decimal(12, 2))]
    pub price: Decimal,
    /// A share of the price: 0.15 is 15% off.
    pub discount: Option<Decimal>,
}

#[derive(Schema, Clone, Debug)]
pub struct DailyRevenue {
    pub day: Date,
    pub orders: i64,
    pub revenue: Decimal,
    pub to_date: Decimal,
}

fn status_of(text: &str) -> Result<Status, String> {
    match text.trim().to_lowercase().as_str() {
        "paid" => Ok(Status::Paid),
        "returned" => Ok(Status::Returned),
        other => Err(format!("unknown status {other:?}")),
    }
}

pipeline! {
    /// The orders that can be read, and the others with the reason why not.
    pub fn stage_orders(raw: Table<RawOrder>) -> (Table<Order>, { order_id: i64, reason: String }) {
        flow (orders, rejected) = raw
            .distinct()
            .try_map(day = |placed| placed.parse::<Date>(), status = |status| status_of(status))
            .trap();
        (orders.drop(placed), rejected.select(order_id, reason))
    }

    /// Each item is rounded to the cent, as on the invoice. An order without items is worth nothing.
    pub fn with_total(orders: { order_id: i64 }, items: Table<Item>) -> { total: Decimal, .. } {
        flow totals = items
            .assert(|qty| qty > 0, "qty is positive")
            .fill_null(discount = 0)
            .map(amount = |qty, price, discount| (Decimal::from(qty) * price * (Decimal::ONE - discount)).round_dp(2))
            .group_by(order_id)
            .agg(total = sum(amount));
        orders.left_join(totals, order_id).fill_null(total = 0)
    }

    pub fn daily_revenue(orders: { day: Date, status: Status, total: Decimal }) -> Table<DailyRevenue> {
        orders
            .filter(|status| status == Status::Paid)
            .group_by(day)
            .agg(orders = count(), revenue = sum(total))
            .sort_by(day)
            .over(to_date = scan(0, |so_far, revenue| so_far + revenue))
    }

    /// Every customer, also those who never ordered.
    pub fn customer_value(
        customers: { id: i64 },
        orders: { customer_id: i64, day: Date, status: Status, total: Decimal },
    ) -> { first_order: Option<Date>, spent: Decimal, returns: i64, .. } {
        flow history = orders.group_by(customer_id).agg(
            first_order = min(day),
            spent = sum(total).filter(|status| status == Status::Paid),
            returns = count().filter(|status| status == Status::Returned),
        );
        customers.left_join(history, id == customer_id).fill_null(spent = 0, returns = 0)
    }

    pub fn revenue_report(raw: Table<RawOrder>, items: Table<Item>) -> Table<DailyRevenue> {
        flow (orders, _) = stage_orders(raw);
        orders.pipe(with_total, items).pipe(daily_revenue)
    }
}

pipeline_test! {
    test staging_cleans_what_it_can_and_reports_the_rest {
        given raw: RawOrder = [
            (order_id, placed,       status),
            (1,        "2027-03-01", " PAID "),
            (1,        "2027-03-01", " PAID "),
            (2,        "2027-02-30", "paid"),
            (3,        "2027-03-02", "lost"),
        ] with (customer_id = 7);
        flow (orders, rejected) = stage_orders(raw);
        expect orders == [(order_id, customer_id, day, status), (1, 7, "2027-03-01", Status::Paid)];
        expect rejected == [(order_id, reason), (2, _), (3, "unknown status \"lost\"")];
    }

    test items_are_rounded_before_they_are_added {
        given items: Item = [
            (order_id, qty, price, discount),
            (1,        3,   0.10,  null),
            (2,        1,   9.99,  0.15),
            (2,        1,   9.99,  0.15),
            (2,        1,   9.99,  0.15),
            (2,        1,   9.99,  0.15),
        ];
        // 9.99 less 15% is 8.4915. Rounding the sum of four would give 33.97.
        expect with_total([(order_id), (1), (2), (3)], items) == [(order_id, total), (1, 0.30), (2, 33.96), (3, 0)];
    }

    test a_quantity_that_is_not_positive_stops_the_job(qty in [0, -1]) {
        given items: Item = [(order_id, qty), (1, qty)] with (..);
        expect with_total([(order_id), (1)], items) fails "qty is positive";
    }

    test the_running_total_leaves_out_returns {
        given orders = [
            (day,          status,           total),
            ("2027-03-04", Status::Paid,     0.05),
            ("2027-03-01", Status::Paid,     10.10),
            ("2027-03-01", Status::Paid,     20.20),
            ("2027-03-02", Status::Returned, 99.00),
        ];
        expect daily_revenue(orders) == [
            (day,          orders, revenue, to_date),
            ("2027-03-01", 2,      30.30,   30.30),
            ("2027-03-04", 1,      0.05,    30.35),
        ] in order;
    }

    test customers_without_a_paid_order_are_kept {
        given customers = [(id, name), (1, "Ada"), (2, "Bo"), (3, "Cy")];
        given orders = [
            (customer_id, day,          status,           total),
            (1,           "2027-03-05", Status::Paid,     12.50),
            (1,           "2027-03-01", Status::Paid,     7.50),
            (2,           "2027-03-02", Status::Returned, 40),
        ];
        expect customer_value(customers, orders) == [
            (id, name,  first_order,  spent, returns),
            (1,  "Ada", "2027-03-01", 20,    0),
            (2,  "Bo",  "2027-03-02", 0,     1),
            (3,  "Cy",  null,         0,     0),
        ];
    }

    test from_raw_orders_to_the_report {
        given raw: RawOrder = [
            (order_id, placed,       status),
            (1,        "2027-03-01", "paid"),
            (2,        "2027-03-02", "paid"),
            (3,        "soon",       "paid"),
        ] with (..);
        given items: Item = [(order_id, qty, price), (1, 2, 4.50), (2, 1, 1.25), (3, 1, 100)] with (..);
        expect revenue_report(raw, items) == [(day, to_date, ..), ("2027-03-01", 9), ("2027-03-02", 10.25)];
        expect revenue_report([], items) == [];
    }
}
