//! A pipeline or a schema is imported like any other item.

use examples::weblog::{self, Hit, with_browser as tag_browser};
use pipeline_test::prelude::*;

use self::stock::{Part as Item, restocked};

pipeline_test! {
    test by_use_path_and_alias {
        given parts: Item = [(id, qty), (1, 0)];
        expect restocked(parts) == [(id, qty), (1, 10)];
        expect parts.pipe(stock::restocked).pipe(crate::pipelines::imports::stock::inner::emptied) == parts;
    }

    test before_the_definition {
        given parts: self::stock::Part = [(id, qty), (1, 0)];
        expect twice(parts) == [(id, qty), (1, 20)];
    }

    test from_another_crate {
        given hits: Hit = [(user_agent, remote_addr), ("Firefox", "8.8.8.8")] with (timestamp = "2027-01-01T00:00:00Z", ..);
        expect hits.pipe(tag_browser).select(browser) == [(browser), ("firefox")];
        expect weblog::report(hits, "2027-01-02", 7) == [(browser, us, other), ("firefox", 1, 0)];
        expect agents(hits) == [(browser), ("firefox")];
    }
}

pipeline! {
    fn twice(parts: Table<Item>) -> Table<stock::Part> { restocked(restocked(parts)) }
    fn agents(hits: Table<weblog::Hit>) -> { browser: String } { examples::weblog::with_browser(hits).select(browser) }
}

mod stock {
    use pipeline_test::prelude::*;

    pipeline! {
        pub(crate) fn restocked(parts: { qty: i64 }) -> { .. } { parts.map(qty = |qty| qty + 10) }
    }

    #[derive(Schema, Clone)]
    pub(super) struct Part {
        pub id: i64,
        pub qty: i64,
    }

    pub mod inner {
        use super::*;

        pipeline! {
            pub fn emptied(parts: { qty: i64 }) -> { .. } { parts.map(qty = 0) }
        }
    }
}

mod through_a_glob {
    use super::*;

    pipeline_test! {
        test private_items_and_imports_are_seen {
            given parts: Item = [(id, qty), (1, 0)];
            expect twice(restocked(parts)) == [(id, qty), (1, 30)];
        }
    }
}
