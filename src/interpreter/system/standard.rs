//! `information_schema`: views of the system tables, under the names that the SQL standard gives them.

use base::{Result, error};
use catalog::Key;
use column::time::Zone;
use mergetree::Manifest;
use planner::Relation;

const DATABASES: [&str; 2] = ["information_schema", "INFORMATION_SCHEMA"];

/// A view's name, what it selects from, and each of its columns with its value.
struct View(&'static str, &'static str, &'static [(&'static str, &'static str)]);

const NO_TEXT: &str = "CAST(NULL, 'Nullable(String)')";

const VIEWS: &[View] = &[
    View(
        "schemata",
        "system.databases",
        &[
            ("catalog_name", "name"),
            ("schema_name", "name"),
            ("schema_owner", "'default'"),
            ("default_character_set_catalog", NO_TEXT),
            ("default_character_set_schema", NO_TEXT),
            ("default_character_set_name", NO_TEXT),
            ("sql_path", NO_TEXT),
        ],
    ),
    View(
        "tables",
        "system.tables",
        &[
            ("table_catalog", "database"),
            ("table_schema", "database"),
            ("table_name", "name"),
            (
                "table_type",
                "multiIf(is_temporary, 'LOCAL TEMPORARY', engine LIKE '%View', 'VIEW', engine = 'System', 'SYSTEM VIEW', \
                 total_rows IS NULL, 'FOREIGN TABLE', 'BASE TABLE')",
            ),
            ("table_rows", "total_rows"),
            ("data_length", "total_bytes"),
            ("table_collation", "toNullable('utf8mb4_0900_ai_ci')"),
            ("table_comment", "toNullable(comment)"),
        ],
    ),
    View(
        "views",
        "system.tables WHERE engine LIKE '%View'",
        &[
            ("table_catalog", "database"),
            ("table_schema", "database"),
            ("table_name", "name"),
            ("view_definition", "as_select"),
            ("check_option", "'NONE'"),
            ("is_updatable", "'NO'"),
            ("is_insertable_into", "if(engine = 'MaterializedView', 'YES', 'NO')"),
        ],
    ),
    View(
        "columns",
        "system.columns",
        &[
            ("table_catalog", "database"),
            ("table_schema", "database"),
            ("table_name", "table"),
            ("column_name", "name"),
            ("ordinal_position", "position"),
            ("column_default", "default_expression"),
            ("is_nullable", "toString(type LIKE 'Nullable(%' OR type LIKE 'LowCardinality(Nullable(%')"),
            ("data_type", "type"),
            ("character_maximum_length", "character_octet_length"),
            ("character_octet_length", "character_octet_length"),
            ("numeric_precision", "numeric_precision"),
            ("numeric_precision_radix", "numeric_precision_radix"),
            ("numeric_scale", "numeric_scale"),
            ("datetime_precision", "datetime_precision"),
            ("character_set_name", NO_TEXT),
            ("collation_name", NO_TEXT),
            (
                "extra",
                "multiIf(default_kind = 'MATERIALIZED', 'STORED GENERATED', default_kind = 'ALIAS', 'VIRTUAL GENERATED', '')",
            ),
            ("column_comment", "comment"),
            ("column_type", "type"),
        ],
    ),
    View(
        "key_column_usage",
        "system.primary_keys",
        &[
            ("constraint_catalog", "'def'"),
            ("constraint_schema", "database"),
            ("constraint_name", "toNullable('PRIMARY')"),
            ("table_catalog", "'def'"),
            ("table_schema", "database"),
            ("table_name", "table"),
            ("column_name", "toNullable(part)"),
            ("ordinal_position", "toUInt32(position)"),
            ("referenced_table_schema", NO_TEXT),
            ("referenced_table_name", NO_TEXT),
            ("referenced_column_name", NO_TEXT),
        ],
    ),
    // There are no foreign keys.
    View(
        "referential_constraints",
        "system.one WHERE 0",
        &[
            ("constraint_catalog", "''"),
            ("constraint_schema", "''"),
            ("constraint_name", NO_TEXT),
            ("unique_constraint_catalog", "''"),
            ("unique_constraint_schema", "''"),
            ("unique_constraint_name", NO_TEXT),
            ("match_option", "''"),
            ("update_rule", "''"),
            ("delete_rule", "''"),
            ("table_name", "''"),
            ("referenced_table_name", "''"),
        ],
    ),
];

/// `None` if the name is not in `information_schema`, or a database of that name has been created.
pub fn standard_view(manifest: &Manifest, key: &Key) -> Option<Result<Relation>> {
    let is_standard = DATABASES.contains(&&*key.database) && !manifest.databases.contains_key(&key.database);
    is_standard.then(|| {
        let unknown =
            || error!(UnknownTable, "unknown table `{key}`").suggest(&key.name, VIEWS.iter().map(|view| view.0));
        let View(_, source, columns) =
            VIEWS.iter().find(|view| view.0.eq_ignore_ascii_case(&key.name)).ok_or_else(unknown)?;
        // As in ClickHouse, each column is there in both letter cases.
        let lower = columns.iter().map(|(name, value)| format!("{value} AS {name}"));
        let upper = columns.iter().map(|(name, _)| format!("{name} AS {}", name.to_uppercase()));
        let query =
            syntax::parse_query(&format!("SELECT {} FROM {source}", Vec::from_iter(lower.chain(upper)).join(", ")))?;
        Ok(Relation::View { query, columns: Vec::new(), hidden: Vec::new(), zone: Zone::SESSION })
    })
}
