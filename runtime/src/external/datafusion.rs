//! Runs on the user's own DataFusion, which only their crate can name.

use std::{panic, thread};

use tokio::runtime::{Builder, Handle, Runtime};

use super::Fault;

/// Calls `run` with a Tokio runtime of one thread, so that partitions take turns in the same order on every machine.
pub fn with_tokio(run: impl FnOnce(&Runtime) -> Result<(), Fault> + Send) -> Result<(), Fault> {
    let run = || {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Fault::table)?;
        let _entered = runtime.enter();
        run(&runtime)
    };
    if Handle::try_current().is_err() {
        return run();
    }
    // The thread of an async test cannot block on another runtime.
    thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Defines `__open` and `__collect`. `$theirs` and `$ours` carry a batch to that version of arrow and back.
#[doc(hidden)]
#[macro_export]
macro_rules! __datafusion_glue {
    ($datafusion:ident, $theirs:ident, $ours:ident) => {
        /// What may follow `in`.
        #[allow(dead_code)]
        trait __Session {
            fn session_context(&self) -> __Outcome<$datafusion::prelude::SessionContext>;
        }

        type __Outcome<T> = ::core::result::Result<T, $crate::__private::external::Fault>;

        impl __Session for $datafusion::prelude::SessionContext {
            fn session_context(&self) -> __Outcome<Self> {
                ::core::result::Result::Ok(self.clone())
            }
        }

        impl<E: ::core::fmt::Display> __Session for ::core::result::Result<$datafusion::prelude::SessionContext, E> {
            fn session_context(&self) -> __Outcome<$datafusion::prelude::SessionContext> {
                let failed = |error| ::std::format!("its session could not be made: {error:#}");
                self.as_ref().cloned().map_err(failed).map_err($crate::__private::external::Fault::Table)
            }
        }

        /// A session for this run alone, in which each table is registered under its name in `names`. It has the
        /// functions and settings of `own`, and a copy of its catalogs.
        async fn __open(
            run: &$crate::__private::external::Run<'_>,
            own: ::core::option::Option<$datafusion::prelude::SessionContext>,
            names: &[&str],
        ) -> __Outcome<($datafusion::prelude::SessionContext, ::std::vec::Vec<$datafusion::common::TableReference>)> {
            use ::std::prelude::rust_2024::{Ok, Option, Some, String, Vec};
            use ::std::sync::Arc;
            use $crate::__private::external::Fault;
            use $datafusion::catalog::{
                MemoryCatalogProvider, MemoryCatalogProviderList, MemorySchemaProvider, SchemaProvider, TableProvider,
            };
            use $datafusion::common::tree_node::Transformed;
            use $datafusion::common::{Result, TableReference};
            use $datafusion::datasource::{MemTable, ViewTable, provider_as_source, source_as_provider};
            use $datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder};
            use $datafusion::prelude::{SessionConfig, SessionContext};

            type Provider = Arc<dyn TableProvider>;

            /// Creates the catalog and the schema if they are missing.
            fn schema_of(session: &SessionContext, catalog: &str, schema: &str) -> Result<Arc<dyn SchemaProvider>> {
                let catalog = session.catalog(catalog).unwrap_or_else(|| {
                    let created = Arc::new(MemoryCatalogProvider::new());
                    session.register_catalog(catalog, created.clone());
                    created
                });
                if let Some(found) = catalog.schema(schema) {
                    return Ok(found);
                }
                let created = Arc::new(MemorySchemaProvider::new());
                catalog.register_schema(schema, created.clone())?;
                Ok(created)
            }

            fn put(schema: &dyn SchemaProvider, name: &str, table: Provider) -> Result<()> {
                schema.deregister_table(name)?;
                schema.register_table(String::from(name), table).map(|_| ())
            }

            /// Gives `session` the tables of `own`, and lists each with its place. Those in memory are copied, since
            /// the run may write to them.
            async fn copy_catalogs(
                own: &SessionContext,
                session: &SessionContext,
            ) -> Result<Vec<(Arc<dyn SchemaProvider>, String, Provider)>> {
                let (state, mut originals) = (own.state(), Vec::new());
                for catalog_name in own.catalog_names() {
                    let Some(catalog) = own.catalog(&catalog_name) else { continue };
                    session.register_catalog(&catalog_name, Arc::new(MemoryCatalogProvider::new()));
                    for schema_name in catalog.schema_names() {
                        let Some(schema) = catalog.schema(&schema_name) else { continue };
                        let home = schema_of(session, &catalog_name, &schema_name)?;
                        for name in schema.table_names() {
                            let Some(table) = schema.table(&name).await? else { continue };
                            let mut copy = table.clone();
                            if table.is::<MemTable>() {
                                let default =
                                    |name: &String| Some((name.clone(), table.get_column_default(name)?.clone()));
                                let defaults =
                                    table.schema().fields().iter().filter_map(|f| default(f.name())).collect();
                                let rows = MemTable::load(table.clone(), Option::None, &state).await?;
                                copy = Arc::new(rows.with_column_defaults(defaults));
                            }
                            put(&*home, &name, copy)?;
                            originals.push((home.clone(), name, table));
                        }
                    }
                }
                Ok(originals)
            }

            /// A view holds on to the tables that it was made from. This has it read what now stands in their places.
            async fn redirect_views(originals: &[(Arc<dyn SchemaProvider>, String, Provider)]) -> Result<()> {
                let mut replaced = Vec::new();
                for (home, name, original) in originals {
                    replaced.extend(home.table(name).await?.map(|now| (original, now, home, name)));
                }
                let redirect = |plan: LogicalPlan| {
                    let LogicalPlan::TableScan(scan) = &plan else { return Ok(Transformed::no(plan)) };
                    let read = source_as_provider(&scan.source)?;
                    let Some((_, now, ..)) = replaced.iter().find(|(original, ..)| Arc::ptr_eq(original, &read)) else {
                        return Ok(Transformed::no(plan));
                    };
                    let source = provider_as_source(now.clone());
                    let mut rows = LogicalPlanBuilder::scan(scan.table_name.clone(), source, Option::None)?;
                    for filter in &scan.filters {
                        rows = rows.filter(filter.clone())?;
                    }
                    if scan.projection.is_some() {
                        rows = rows.project(scan.projected_schema.columns().into_iter().map(Expr::Column))?;
                    }
                    rows.build().map(Transformed::yes)
                };
                for (_, now, home, name) in &replaced {
                    let Some(view) = now.get_logical_plan() else { continue };
                    let plan = view.into_owned().transform_up_with_subqueries(redirect)?.data;
                    let definition = now.get_table_definition().map(String::from);
                    put(&***home, name, Arc::new(ViewTable::new(plan, definition)))?;
                }
                Ok(())
            }

            let configure = |config: &mut SessionConfig| {
                let options = config.options_mut();
                options.execution.target_partitions = run.partitions();
                options.sql_parser.collect_spans = true;
            };
            let mut originals = Vec::new();
            let session = if let Some(own) = own {
                let mut state = own.state();
                configure(state.config_mut());
                state.register_catalog_list(Arc::new(MemoryCatalogProviderList::new()));
                let session = SessionContext::new_with_state(state);
                originals = copy_catalogs(&own, &session).await.map_err(Fault::table)?;
                session
            } else {
                let mut config = SessionConfig::new();
                configure(&mut config);
                SessionContext::new_with_config(config)
            };

            let config = session.copied_config();
            let defaults = &config.options().catalog;
            let exact: Vec<_> = names.iter().map(|name| TableReference::parse_str_normalized(name, true)).collect();
            for (number, name) in names.iter().enumerate() {
                let parts = run.parts(number)?.iter().map($theirs).collect::<__Outcome<Vec<_>>>()?;
                let schema = parts[0].schema();
                let table = MemTable::try_new(schema, parts.into_iter().map(|part| ::std::vec![part]).collect());
                let table: Provider = Arc::new(table.map_err(Fault::table)?);
                // A name with capitals is found both in quotes and without them.
                let folded = Some(TableReference::parse_str(name)).filter(|folded| !exact.contains(folded));
                for reference in folded.into_iter().chain([exact[number].clone()]) {
                    let place = reference.resolve(&defaults.default_catalog, &defaults.default_schema);
                    let home = schema_of(&session, &place.catalog, &place.schema).map_err(Fault::table)?;
                    put(&*home, &place.table, table.clone()).map_err(Fault::table)?;
                }
            }
            redirect_views(&originals).await.map_err(Fault::table)?;
            Ok((session, exact))
        }

        /// Runs `frame`. Its errors go through `failed`.
        async fn __collect(
            frame: $datafusion::prelude::DataFrame,
            failed: &dyn Fn($datafusion::error::DataFusionError) -> $crate::__private::external::Fault,
        ) -> __Outcome<::std::vec::Vec<$crate::RecordBatch>> {
            let announced = frame.schema().inner().clone();
            let mut batches = frame.collect().await.map_err(failed)?;
            if batches.is_empty() {
                batches.push($datafusion::arrow::array::RecordBatch::new_empty(announced));
            }
            batches.iter().map($ours).collect()
        }
    };
}
