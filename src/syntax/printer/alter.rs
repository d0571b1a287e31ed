//! ALTER TABLE.

use super::create::SortingKey;
use super::{Line, Print, Printer, Quoted, after, put, when};
use crate::ast::*;

impl Print for Alter {
    fn print(&self, out: &mut Printer) {
        put!(out, "ALTER TABLE ", self.table);
        out.indented(|out| out.separated(&self.actions, ",", |action, out| put!(out, Line, "(", action, ")")));
    }
}

impl Print for AlterAction {
    fn print(&self, out: &mut Printer) {
        let existing = |if_exists: &bool| if *if_exists { " IF EXISTS " } else { " " };
        let new = |if_not_exists: &bool| if *if_not_exists { " IF NOT EXISTS " } else { " " };
        match self {
            Self::AddColumn { column, if_not_exists, position } => {
                put!(out, "ADD COLUMN", new(if_not_exists), column, position)
            }
            Self::ModifyColumn { column, if_exists, position } => {
                put!(out, "MODIFY COLUMN", existing(if_exists), column, position)
            }
            Self::RemoveColumnProperty { name, if_exists, property } => {
                put!(out, "MODIFY COLUMN", existing(if_exists), name, " REMOVE ", property);
            }
            Self::RenameColumn { from, to, if_exists } => {
                put!(out, "RENAME COLUMN", existing(if_exists), from, " TO ", to)
            }
            Self::AddIndex { index, if_not_exists, position } => {
                put!(out, "ADD INDEX", new(if_not_exists), index, position)
            }
            Self::AddConstraint { constraint, if_not_exists } => {
                put!(out, "ADD CONSTRAINT", new(if_not_exists), constraint)
            }
            Self::AddProjection { projection, if_not_exists } => {
                put!(out, "ADD PROJECTION", new(if_not_exists), projection)
            }
            Self::Drop { element, name, if_exists } => put!(out, "DROP ", element, existing(if_exists), name),
            Self::Clear { element, name, if_exists, partition } => {
                put!(out, "CLEAR ", element, existing(if_exists), name, after(" IN ", partition));
            }
            Self::Materialize { element, name, if_exists, partition } => {
                put!(out, "MATERIALIZE ", element, existing(if_exists), name, after(" IN ", partition));
            }
            Self::Update { assignments, partition, filter } => {
                put!(out, "UPDATE ", assignments, after(" IN ", partition), " WHERE ", filter);
            }
            Self::Delete { partition, filter } => put!(out, "DELETE", after(" IN ", partition), " WHERE ", filter),
            Self::Statistics { verb, is_optional, columns, kinds } => {
                let words = StatisticsVerb::ALL.iter().find(|known| known.1 == *verb).map(|known| known.0);
                let condition = if *verb == StatisticsVerb::Add { new(is_optional) } else { existing(is_optional) };
                put!(out, words, condition, columns, when(columns.is_empty(), "ALL"));
                put!(out, when(!kinds.is_empty(), " TYPE "), kinds);
            }
            Self::ApplyDeletedMask(partition) => put!(out, "APPLY DELETED MASK", after(" IN ", partition)),
            Self::RewriteParts(partition) => put!(out, "REWRITE PARTS", after(" IN ", partition)),
            Self::Partition { partition, action } => partition_action(partition, action, out),
            Self::ModifyOrderBy(key) => put!(out, "MODIFY ORDER BY ", SortingKey(key)),
            Self::ModifySampleBy(key) => {
                put!(out, after("MODIFY SAMPLE BY ", key), when(key.is_none(), "REMOVE SAMPLE BY"))
            }
            Self::ModifyTtl(rules) => put!(out, if rules.is_empty() { "REMOVE TTL" } else { "MODIFY TTL " }, rules),
            Self::MaterializeTtl(partition) => put!(out, "MATERIALIZE TTL", after(" IN ", partition)),
            Self::ModifySettings(settings) => put!(out, "MODIFY SETTING ", settings),
            Self::ModifyComment(comment) => put!(out, "MODIFY COMMENT ", Quoted(comment)),
            Self::ModifyQuery(query) => put!(out, "MODIFY QUERY ", query),
        }
    }
}

fn partition_action(partition: &Partition, action: &PartitionAction, out: &mut Printer) {
    match action {
        PartitionAction::Drop => put!(out, "DROP ", partition),
        PartitionAction::Detach => put!(out, "DETACH ", partition),
        PartitionAction::Attach => put!(out, "ATTACH ", partition),
        PartitionAction::DropDetached => put!(out, "DROP DETACHED ", partition),
        PartitionAction::AttachFrom(table) => put!(out, "ATTACH ", partition, " FROM ", table),
        PartitionAction::ReplaceFrom(table) => put!(out, "REPLACE ", partition, " FROM ", table),
        PartitionAction::MoveTo(table) => put!(out, "MOVE ", partition, " TO TABLE ", table),
    }
}

impl Print for Partition {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Value(value) => put!(out, "PARTITION ", value),
            Self::Id(id) => put!(out, "PARTITION ID ", id),
            Self::All => put!(out, "PARTITION ALL"),
            Self::Part(name) => put!(out, "PART ", name),
        }
    }
}

impl Print for Position {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::First => put!(out, " FIRST"),
            Self::After(name) => put!(out, " AFTER ", name),
        }
    }
}

impl Print for Element {
    fn print(&self, out: &mut Printer) {
        let keyword = match self {
            Self::Column => "COLUMN",
            Self::Index => "INDEX",
            Self::Constraint => "CONSTRAINT",
            Self::Projection => "PROJECTION",
        };
        put!(out, keyword);
    }
}

impl Print for ColumnProperty {
    fn print(&self, out: &mut Printer) {
        let keyword = match self {
            Self::Default => "DEFAULT",
            Self::Materialized => "MATERIALIZED",
            Self::Alias => "ALIAS",
            Self::Ephemeral => "EPHEMERAL",
            Self::Comment => "COMMENT",
            Self::Codec => "CODEC",
            Self::Ttl => "TTL",
            Self::Settings => "SETTINGS",
        };
        put!(out, keyword);
    }
}
