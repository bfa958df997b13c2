//! Bugs of many kinds, each with its fixed twin and a property that tells them apart. All read the same wide tables,
//! and nothing in a test steers the generator towards its bug.

use pipeline_test::chrono::{Datelike, Timelike};
use pipeline_test::prelude::*;

use super::rates::{Bug, plain_events, plain_users, seed};

#[derive(Schema, Clone, Debug)]
pub struct Event {
    pub id: i64,
    pub user: String,
    pub country: Option<String>,
    pub text: String,
    pub qty: i64,
    pub views: i32,
    pub discount: Option<i64>,
    pub score: f64,
    pub price: Decimal,
    pub day: Date,
    pub at: Timestamp,
    pub tags: Vec<String>,
}

#[derive(Schema, Clone, Debug)]
pub struct User {
    pub user: String,
    pub plan: Option<String>,
    pub credit: i64,
}

macro_rules! planted {
    ($($name:ident $(with $users:ident)? { bug: { $($bug:tt)* } fix: { $($fix:tt)* } expect $($check:tt)* })*) => {
        $(mod $name {
            use super::*;

            pipeline_test! {
                given events: Event = any(qty in -100_000..100_000, price in 0..100_000).unique(id);
                $(given $users: User = any(credit in 0..1000);)?

                #[ignore = "it must fail"]
                #[seed(seed())]
                test bug { flow result = $($bug)*; expect $($check)*; }

                test fix { flow result = $($fix)*; expect $($check)*; }

                #[ignore = "one case of the baseline"]
                test bug_on_plain_rows {
                    given events: Event = rows(plain_events());
                    $(given $users: User = rows(plain_users());)?
                    flow result = $($bug)*;
                    expect $($check)*;
                }
            }

            pub const BUG: Bug = Bug { name: stringify!($name), generated: bug, plain: bug_on_plain_rows };
        })*

        pub const BUGS: &[Bug] = &[$($name::BUG),*];
    };
}

planted! {
    empty_key {
        bug: { events.group_by(user).agg(n = count()) }
        fix: { events.filter(|user| !user.is_empty()).group_by(user).agg(n = count()) }
        expect result.all(|user| !user.is_empty())
    }
    blank_key {
        bug: { events.filter(|user| !user.is_empty()) }
        fix: { events.filter(|user| !user.trim().is_empty()) }
        expect result.all(|user| user.chars().any(|c| !c.is_whitespace()))
    }
    null_unwrapped {
        bug: { events.map(code = |country| country.unwrap().len()) }
        fix: { events.map(code = |country| country.map_or(0, str::len)) }
        expect result succeeds
    }
    null_dropped_by_a_comparison {
        bug: { events.filter(|country| country.is_some_and(|country| country != "us")) }
        fix: { events.filter(|country| country != Some("us")) }
        expect result.union(events.filter(|country| country == Some("us"))) == events
    }
    null_not_counted {
        bug: { events.group_by(user).agg(n = count(discount)) }
        fix: { events.group_by(user).agg(n = count()) }
        expect result.agg(n = sum(n)).fill_null(n = 0) == events.agg(n = count())
    }
    null_taken_for_zero {
        bug: { events.map(has_discount = |discount| discount.unwrap_or(0) != 0) }
        fix: { events.map(has_discount = |discount| discount.is_some()) }
        expect result.agg(n = count().filter(|has_discount| has_discount)) == events.agg(n = count(discount))
    }
    overflow_in_a_product {
        bug: { events.map(bytes = |views| i64::from(views * 1024)) }
        fix: { events.map(bytes = |views| i64::from(views) * 1024) }
        expect result succeeds
    }
    overflow_in_abs {
        bug: { events.map(size = |views| views.abs()) }
        fix: { events.map(size = |views| views.unsigned_abs()) }
        expect result succeeds
    }
    overflow_in_a_running_total {
        bug: { events.sort_by(id).over(total = scan(0, |acc, views| acc + views)) }
        fix: { events.sort_by(id).over(total = scan(0, |acc, views| acc + i64::from(views))) }
        expect result succeeds
    }
    cast_loses_digits {
        bug: { events.map(copy = |id| id as f64 as i64) }
        fix: { events.map(copy = |id| id) }
        expect result.all(|id, copy| id == copy)
    }
    division_by_zero {
        bug: { events.map(each = |views, qty| i64::from(views) / qty) }
        fix: { events.map(each = |views, qty| i64::from(views).checked_div(qty)) }
        expect result succeeds
    }
    negative_remainder {
        bug: { events.map(shard = |qty| qty % 16) }
        fix: { events.map(shard = |qty| qty.rem_euclid(16)) }
        expect result.all(|shard| shard >= 0)
    }
    nan_in_neither_half {
        bug: { events.filter(|score| score <= 0.5) }
        fix: { events.filter(|score| score <= 0.5 || score.is_nan()) }
        expect result.union(events.filter(|score| score > 0.5)) == events
    }
    infinity_makes_nan {
        bug: { events.filter(|score| !score.is_nan()).map(rest = |score| score - score.floor()) }
        fix: { events.filter(|score| score.is_finite()).map(rest = |score| score - score.floor()) }
        expect result.all(|rest| !rest.is_nan())
    }
    negative_zero {
        bug: { events.filter(|score| !score.is_nan()).map(is_loss = |score| score.is_sign_negative()) }
        fix: { events.filter(|score| !score.is_nan()).map(is_loss = |score| score < 0.0) }
        expect result.filter(|is_loss| is_loss).all(|score| score.abs() > f64::default())
    }
    threshold_off_by_one {
        bug: { events.filter(|qty| qty > 4750) }
        fix: { events.filter(|qty| qty >= 4750) }
        expect result.union(events.filter(|qty| qty < 4750)) == events
    }
    threshold_in_money {
        bug: { events.map(ships_free = |price| price > Decimal::new(4999, 2)) }
        fix: { events.map(ships_free = |price| price >= Decimal::new(4999, 2)) }
        expect result.all(|price, ships_free| ships_free != (price < Decimal::new(4999, 2)))
    }
    threshold_on_a_count {
        bug: { events.group_by(user).agg(n = count()).filter(|n| n > 3) }
        fix: { events.group_by(user).agg(n = count()).filter(|n| n >= 3) }
        expect result.union(events.group_by(user).agg(n = count()).filter(|n| n < 3)) == events.group_by(user).agg(n = count())
    }
    two_conditions_at_once {
        bug: { events.filter(|country, qty| !(country == Some("de") && qty == 12)) }
        fix: { events }
        expect result == events
    }
    cents_lost_in_a_split {
        bug: { events.map(price = |price| price.round_dp(2), half = |price| (price / Decimal::TWO).round_dp(2), rest = |half| half) }
        fix: { events.map(price = |price| price.round_dp(2), half = |price| (price / Decimal::TWO).round_dp(2), rest = |price, half| price - half) }
        expect result.all(|price, half, rest| half + rest == price)
    }
    join_fans_out with users {
        bug: { events.left_join(users, user) }
        fix: { events.left_join(users.select(user).distinct(), user) }
        expect result.select(id) == events.select(id)
    }
    unmatched_rows_are_lost with users {
        bug: { events.join(users.select(user).distinct(), user) }
        fix: { events.left_join(users.select(user).distinct(), user) }
        expect result == events
    }
    filter_undoes_a_left_join with users {
        bug: { events.left_join(users, user).filter(|plan, credit| plan != Some("trial") || credit.is_none()) }
        fix: { events.left_join(users.filter(|plan| plan != Some("trial")), user) }
        expect result.select(id).distinct() == events.select(id)
    }
    null_keys_do_not_join {
        bug: { events.join(events.group_by(country).agg(n = count()), country) }
        fix: { events.group_by(country).over(n = count()) }
        expect result.select(id) == events.select(id)
    }
    cut_inside_a_character {
        bug: { events.map(short = |text| &text[..text.len().min(40)]) }
        fix: { events.map(short = |text| &text[..text.floor_char_boundary(40)]) }
        expect result succeeds
    }
    bytes_counted_for_characters {
        bug: { events.map(padded = |text| format!("{text}{}", " ".repeat(8_usize.saturating_sub(text.len())))) }
        fix: { events.map(padded = |text| format!("{text:8}")) }
        expect result.all(|padded| padded.chars().count() >= 8)
    }
    letter_case_of_a_literal {
        bug: { events.filter(|text| !text.contains("bot")) }
        fix: { events.filter(|text| !text.to_lowercase().contains("bot")) }
        expect result.all(|text| !text.to_lowercase().contains("bot"))
    }
    letter_case_of_a_key {
        bug: { events.select(user).distinct().map(user = |user| user.to_lowercase()) }
        fix: { events.select(user).map(user = |user| user.to_lowercase()).distinct() }
        expect result.unique(user)
    }
    separator_inside_a_field {
        bug: { events.map(line = |user, text| format!("{user}|{text}"), back = |line| line.split('|').next_back().unwrap_or("")) }
        fix: { events.map(line = |user, text| format!("{user}|{text}"), back = |line, user| &line[user.len() + 1..]) }
        expect result.all(|text, back| text == back)
    }
    unlisted_pivot_value {
        bug: { events.flat_map(country = |country| country).pivot(country in [us, gb], count()) }
        fix: { events.flat_map(country = |country| country).pivot(country in [us, gb, ..], count()) }
        expect result succeeds
    }
    duplicates_are_lost {
        bug: { events.select(user, qty).distinct().agg(total = sum(qty)) }
        fix: { events.select(user, qty).agg(total = sum(qty)) }
        expect result == events.agg(total = sum(qty))
    }
    first_without_a_sort {
        bug: { events.group_by(user).agg(text = first(text)) }
        fix: { events.sort_by(text).group_by(user).agg(text = first(text)) }
        expect result == events.group_by(user).agg(text = min(text))
    }
    tie_in_the_latest_row {
        bug: { events.join(events.group_by(user).agg(at = max(at)), user, at) }
        fix: { events.group_by(user).sort_by(desc(at), id).limit(1) }
        expect result.unique(user)
    }
    mean_of_means {
        bug: { events.group_by(user).agg(qty = mean(qty)).agg(qty = mean(qty)) }
        fix: { events.group_by(user).agg(qty = sum(qty), n = count()).agg(qty = sum(qty), n = sum(n)).map(qty = |qty, n| Some(qty? as f64 / n? as f64)).drop(n) }
        expect result == events.agg(qty = mean(qty)) within 0.000_001
    }
    empty_table {
        bug: { events.agg(total = sum(qty), n = count()).map(each = |total, n| total.unwrap_or(0) / n) }
        fix: { events.agg(total = sum(qty), n = count()).map(each = |total, n| total.map(|total| total / n)) }
        expect result succeeds
    }
    empty_list_loses_its_row {
        bug: { events.flat_map(tag = |tags| tags) }
        fix: { events.flat_map(tag = |tags| if tags.is_empty() { vec![None] } else { tags.into_iter().map(Some).collect() }) }
        expect result.select(id).distinct() == events.select(id)
    }
    leap_day {
        bug: { events.map(renewal = |day| day.with_year(day.year() + 1).unwrap()) }
        fix: { events.map(renewal = |day| day + pipeline_test::chrono::Months::new(12)) }
        expect result succeeds
    }
    year_of_an_iso_week {
        bug: { events.map(year = |day| day.year(), week = |day| day.iso_week().week()) }
        fix: { events.map(year = |day| day.iso_week().year(), week = |day| day.iso_week().week()) }
        expect result.all(|day, year, week| Date::from_isoywd_opt(year, week, day.weekday()) == Some(day))
    }
    time_before_1970 {
        bug: { events.map(start = |at| at.timestamp() / 3600 * 3600) }
        fix: { events.map(start = |at| at.timestamp().div_euclid(3600) * 3600) }
        expect result.all(|at, start| start <= at.timestamp())
    }
    last_second_of_the_day {
        bug: { events.filter(|at| at <= at.date_naive().and_hms_opt(23, 59, 59).unwrap().and_utc()) }
        fix: { events.filter(|at| at.num_seconds_from_midnight() < 86_400) }
        expect result == events
    }
    gap_of_exactly_the_timeout {
        bug: { events.group_by(user).sort_by(at, id).over(before = lag(at)).map(is_new = |at, before| before.is_none_or(|before| at - before > 30m)) }
        fix: { events.group_by(user).sort_by(at, id).over(before = lag(at)).map(is_new = |at, before| before.is_none_or(|before| at - before >= 30m)) }
        expect result.all(|at, before, is_new| is_new || before.is_some_and(|before| at - before < 30m))
    }
}
