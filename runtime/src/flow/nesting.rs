//! Stops pipelines that call each other in a circle, before the stack runs out.

use std::cell::RefCell;

use crate::plan::Site;

const DEEPEST: usize = 64;

thread_local! {
    /// The calls that are building their plans, each with the place of a table parameter if it has one.
    static OPEN: RefCell<Vec<Option<&'static Site>>> = const { RefCell::new(Vec::new()) };
}

/// Lives as long as one call of a pipeline.
pub struct Nesting(usize);

impl Default for Nesting {
    fn default() -> Self {
        OPEN.with_borrow_mut(|open| {
            assert!(open.len() < DEEPEST, "{}", too_deep(open));
            open.push(None);
            Self(open.len() - 1)
        })
    }
}

impl Nesting {
    pub fn name(&self, site: &'static Site) {
        OPEN.with_borrow_mut(|open| open[self.0] = Some(site));
    }
}

impl Drop for Nesting {
    fn drop(&mut self) {
        OPEN.with_borrow_mut(|open| open.truncate(self.0));
    }
}

fn too_deep(open: &[Option<&'static Site>]) -> String {
    let mut lines = vec![format!("pipeline calls are nested more than {DEEPEST} deep; do these call each other?")];
    for site in open.iter().flatten() {
        let line = format!("  {site}: {}", site.text);
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.join("\n")
}
