//! `file(…)` in a test. A file that cannot be read is a mistake in the test, so it panics, and no `fails` sees it.

use std::path::{Path, PathBuf};

use super::Test;
use crate::check::{Check, Expectation, Rules, Tolerance, Verdict, Written};
use crate::columns::exchange::quoted;
use crate::columns::{Batch, Field, Unfit, position};
use crate::files::{self, Format, Options, Origin, whole};
use crate::flow::Flow;
use crate::plan::Site;
use crate::update::{self, Source, expected_file};

pub struct TestFile {
    site: &'static Site,
    /// As the test spells it.
    name: String,
    path: PathBuf,
    format: Format,
    options: Options,
    /// Whether an option says that it is not spelled as we write it.
    has_dialect: bool,
}

impl TestFile {
    /// `root` is the folder of the test's package.
    #[track_caller]
    pub fn new(site: &'static Site, root: &str, path: &dyn AsRef<Path>, given: &[(&str, &str)]) -> Self {
        let (name, path) = (Origin::Path(path.as_ref().into()).to_string(), Path::new(root).join(path));
        let mut options = Options::default();
        let set = given.iter().try_for_each(|(name, value)| options.set(name, value));
        let format = set.and_then(|()| options.format.map_or_else(|| Origin::Path(path.clone()).format(), Ok));
        let (format, has_dialect) = (required(site, format), given.iter().any(|(name, _)| *name != "format"));
        assert!(format.is_text() || !has_dialect, "{site}: {name} is {format}, and its options are for text files");
        Self { site, name, path, format, options, has_dialect }
    }

    #[track_caller]
    pub fn input(&self, fields: &[Field]) -> Flow {
        expected_file::keep(&self.path);
        let batches = required(self.site, self.read(fields));
        Flow::input(self.site_of(batches.iter().map(|batch| batch.rows).sum()), fields.to_vec(), batches)
    }

    #[track_caller]
    pub fn contained_in(&self, flow: &Flow, rules: Rules) -> Expectation {
        expected_file::keep(&self.path);
        let table = required(self.site, self.expected(flow));
        assert!(table.batch.rows > 0, "{}: {} has no rows, so `contains` cannot fail", self.site, self.name);
        Expectation::Contains(table, rules)
    }

    /// An update comes first, so that the check is always made against the file as it then stands.
    #[track_caller]
    pub fn equalled_by(&self, test: &Test, flow: &Flow, rules: Rules, source: &Result<Source, &str>) -> Expectation {
        let Self { site, name, path, format, .. } = self;
        let is_generated = !test.parameters.is_empty() || !test.tables.is_empty();
        if update::is_asked() && !is_generated {
            let dialect = self.has_dialect.then_some("it is read with options, which a new file would not follow");
            let refusal = source.as_ref().err().copied().or(dialect);
            let update = expected_file::Update { site, path, format: *format, refusal, keep_order: test.keep_order };
            if let Err(report) = update.apply(&flow.plan, &rules, &|| self.expected(flow)) {
                panic!("\n{report}\n");
            }
        }
        let hint = "UPDATE_EXPECT=1 writes it from the result, unless the test has generated inputs";
        assert!(!matches!(path.try_exists(), Ok(false)), "{site}: there is no file {name} in the package; {hint}");
        Expectation::Equals(required(site, self.expected(flow)), rules)
    }

    fn read(&self, fields: &[Field]) -> Result<Vec<Batch>, Unfit> {
        whole::read_all(&Origin::Path(self.path.clone()), fields, &self.options)
    }

    fn expected(&self, flow: &Flow) -> Result<Written, Unfit> {
        self.written(flow.plan.fields.iter().filter(|field| !field.is_hidden()).cloned().collect())
    }

    fn written(&self, fields: Vec<Field>) -> Result<Written, Unfit> {
        let batch = Batch::concat(&fields, &self.read(&fields)?);
        Ok(Written { site: self.site_of(batch.rows), fields, batch, wildcards: Vec::new(), origin: None })
    }

    /// Where the `rows` stand: on lines of the file if each has exactly one, and otherwise at the `file(…)`.
    fn site_of(&self, rows: usize) -> &'static Site {
        const MOST_ROWS: usize = 10_000;
        let header = match self.format {
            _ if rows > MOST_ROWS => return self.site,
            Format::Csv | Format::Tsv => usize::from(self.options.header),
            Format::JsonLines => 0,
            _ => return self.site,
        };
        if !std::fs::read_to_string(&self.path).is_ok_and(|text| text.lines().count() == header + rows) {
            return self.site;
        }
        // A plan refers to its sites for as long as the tests run.
        let rows = (1..=rows).map(|row| (header + row) as u32).collect::<Vec<_>>().leak();
        let file = &*self.name.clone().leak();
        Box::leak(Box::new(Site { file, line: 1, text: file, rows }))
    }
}

/// What a job should give, outside any test.
pub struct ExpectedFile(Written);

impl ExpectedFile {
    /// A column of the file that is not among `fields` is refused, since nothing would check it.
    pub fn read(path: &Path, options: Options, fields: &[Field]) -> Result<Self, Unfit> {
        let origin = Origin::Path(path.into());
        let (name, format) = (origin.to_string(), origin.format()?);
        let listed = if options.header { files::columns(&origin, fields, &options)? } else { None };
        // A separator at the end of each line makes a column with no name.
        let is_extra = |column: &&Field| !column.outside_name().is_empty() && position(fields, &column.name).is_none();
        if let Some(extra) = listed.iter().flatten().find(is_extra) {
            return Err(Unfit(format!(
                "{name}: the result has no column {}, so nothing would check it",
                quoted(extra.outside_name())
            )));
        }
        let site = Box::leak(Box::new(Site { file: name.clone().leak(), line: 1, text: "expected", rows: &[] }));
        TestFile { site, name, path: path.into(), format, options, has_dialect: true }
            .written(fields.to_vec())
            .map(Self)
    }

    pub fn rows(&self) -> usize {
        self.0.batch.rows
    }

    /// How `actual`, which has the same columns, differs. `within` is the tolerance for floats and decimals.
    pub fn difference(self, actual: Vec<Batch>, within: Option<f64>) -> Option<String> {
        let site = self.0.site;
        let tolerances = within.map(|amount| Tolerance { column: None, amount }).into_iter().collect();
        let table = Box::leak(Box::new(Site { text: "output", rows: &[], ..*site }));
        let plan = Flow::input(table, self.0.fields.clone(), actual).plan;
        let check = Check::new(site, plan, Expectation::Equals(self.0, Rules { in_order: false, tolerances }), true);
        let verdict = check.evaluate(&[]);
        (!matches!(verdict, Verdict::Passed)).then(|| check.plain_report(&verdict))
    }
}

#[track_caller]
fn required<T>(site: &Site, outcome: Result<T, Unfit>) -> T {
    match outcome {
        Ok(value) => value,
        Err(unfit) => panic!("{site}: {unfit}"),
    }
}
