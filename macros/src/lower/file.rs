//! `file(…)` as an input and as an expected table. The macros read no file, so its columns are those of a schema, of
//! the pipeline that it is passed to, or of the flow that it is compared with.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::call::Call;
use super::relation::Relation;
use super::table::{field, nth};
use super::{Binding, Lowering};
use crate::signature;
use crate::syntax::{File, Flow, Source, TableSource};
use crate::tokens::{Cursor, Items, inside, name_of, split};

impl Lowering<'_> {
    /// A local of the runtime's `TestFile`, unless there is a mistake.
    fn test_file(&mut self, name: &str, file: &File) -> Option<Ident> {
        let span = file.path.first()?.span();
        if self.defining.is_some() {
            self.errors.at(file.span, "a pipeline reads no file itself; take this table as a parameter");
            return None;
        }
        let (site, path) = (self.site(file.span, name), self.rust(&file.path));
        let options = file.options.iter().map(|(name, value)| quote!((#name, #value)));
        let (root, options) = (quote!(::core::env!("CARGO_MANIFEST_DIR")), quote!(&[#(#options),*]));
        Some(self.bind("file", quote_spanned!(span=> __pt::TestFile::new(#site, #root, &(#path), #options))))
    }

    /// `given name = file(…)`, which waits for its first use to say what its columns are.
    pub(super) fn unread_file(&mut self, name: &Ident, file: &File) {
        let relation = match self.test_file(&name_of(name), file) {
            Some(local) => {
                self.unread_files.push(local.clone());
                Relation::new(local, Vec::new())
            }
            None => self.unknown_relation(),
        };
        self.flows.push(Binding { name: name.clone(), relation, awaits_use: true, is_given: true });
    }

    /// Where the `given` called `name` stands among the flows, if it is a file that is yet to get its columns.
    pub(super) fn unread(&self, name: &Ident) -> Option<usize> {
        let index = self.flows.iter().rposition(|binding| name_of(&binding.name) == name_of(name))?;
        self.unread_files.contains(&self.flows[index].relation.flow).then_some(index)
    }

    /// `file(…)` with the columns of a schema. Without one, nothing says what they are.
    pub(super) fn file_table(
        &mut self,
        name: &str,
        schema: &[TokenTree],
        columns: Option<&[signature::Column]>,
        file: &File,
    ) -> Relation {
        let Some(local) = self.test_file(name, file) else { return self.unknown_relation() };
        let Some(columns) = columns else { return self.no_columns(file.span, "name") };
        let (_, all) = self.schema_handles(schema, columns);
        self.read_file(&local, &all, columns)
    }

    pub(super) fn no_columns(&mut self, span: proc_macro2::Span, name: &str) -> Relation {
        let fix = format!("pass it straight to a pipeline, or name its schema: `given {name}: Row = file(…);`");
        self.errors.at(span, format!("nothing says what columns this file has; {fix}"));
        self.unknown_relation()
    }

    fn read_file(&mut self, file: &Ident, all: &Ident, columns: &[signature::Column]) -> Relation {
        let fields = columns.iter().enumerate().map(|(index, column)| field(&nth(all, index), column));
        let flow = self.bind("flow", quote_spanned!(file.span()=> #file.input(&[#(#fields),*])));
        Relation::new(flow, self.named_columns(all, columns))
    }

    /// If `flow` is just a file with no columns yet: its local (`None` after a mistake), and its `given` if it has one.
    pub(super) fn bare_file(&mut self, flow: &Flow, name: &str) -> Option<(Option<Ident>, Option<usize>)> {
        match &flow.source {
            _ if !flow.steps.is_empty() => None,
            Source::Table(TableSource::File(file)) => Some((self.test_file(name, file), None)),
            Source::Name(name) => {
                let index = self.unread(name)?;
                self.flows[index].awaits_use = false;
                Some((Some(self.flows[index].relation.flow.clone()), Some(index)))
            }
            _ => None,
        }
    }

    /// A pipeline's argument, if it is a file that takes the `declared` columns.
    pub(super) fn file_argument(
        &mut self,
        flow: &Flow,
        name: &str,
        all: &Ident,
        declared: &[signature::Column],
    ) -> Option<Relation> {
        let (file, given) = self.bare_file(flow, name)?;
        let Some(file) = file else { return Some(self.unknown_relation()) };
        let relation = self.read_file(&file, all, declared);
        given.into_iter().for_each(|index| self.flows[index].relation = relation.clone());
        Some(relation)
    }

    /// `file.pipe(f, …)` as the call `f(file, …)`, if `flow` starts so.
    pub(super) fn piped_file(&mut self, flow: &Flow) -> Option<Vec<Relation>> {
        let step = flow.steps.first().filter(|step| step.name == "pipe")?;
        let file = match &flow.source {
            Source::Table(TableSource::File(file)) if !file.path.is_empty() => file.tokens.clone(),
            Source::Name(name) if self.unread(name).is_some() => vec![name.clone().into()],
            _ => return None,
        };
        let tokens = inside(&step.arguments);
        let mut arguments = split(&tokens, Items::Expressions);
        let path = std::mem::replace(arguments.first_mut()?, &file);
        let is_path = !path.is_empty() && Cursor::new(path, flow.span).path().len() == path.len();
        is_path.then(|| self.call(Call { path, piped: None, arguments: &arguments }))
    }

    /// The expectation that `relation` equals or contains `other`, if that is a file with no columns of its own.
    pub(super) fn expected_file(
        &mut self,
        relation: &Relation,
        other: &Flow,
        rules: &TokenStream,
        is_exact: bool,
    ) -> Option<TokenStream> {
        let (Some(file), _) = self.bare_file(other, "expected")? else {
            self.is_partial = true;
            return Some(self.stand_in());
        };
        let (flow, test, source) = (&relation.flow, quote!(__test), quote!(__SOURCE));
        Some(if is_exact {
            quote_spanned!(file.span()=> #file.equalled_by(&#test, &#flow, #rules, &#source))
        } else {
            quote_spanned!(file.span()=> #file.contained_in(&#flow, #rules))
        })
    }
}
