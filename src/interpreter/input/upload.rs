//! The data of an INSERT that a client sends after the statement.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use base::Result;
use catalog::Definition;
use column::Header;
use protocol::ColumnDescription;
use sources::file::Origin;

/// What the rows should be like, for a client that has to be told.
pub struct Wanted {
    pub header: Header,
    /// All columns of the table, since a default may name any of them.
    pub columns: Vec<ColumnDescription>,
}

type Receive = Box<dyn Fn(&Wanted) -> Result<Origin> + Send + Sync>;

/// The client is asked once, however often the statement runs.
pub struct Upload {
    receive: Receive,
    received: OnceLock<Result<Origin>>,
    is_reread: AtomicBool,
}

impl Upload {
    /// `receive` is called on the statement's thread, when that has found its table.
    pub fn new(receive: impl Fn(&Wanted) -> Result<Origin> + Send + Sync + 'static) -> Self {
        Self { receive: Box::new(receive), received: OnceLock::new(), is_reread: false.into() }
    }

    /// `listed` are the columns of `definition` that the rows have.
    pub(crate) fn origin(&self, definition: &Definition, listed: &[usize]) -> Result<Origin> {
        let describe = |(field, declared): (&column::Field, &syntax::ast::ColumnDefinition)| ColumnDescription {
            name: field.name.clone(),
            data_type: field.data_type.to_string(),
            default: declared
                .default
                .as_ref()
                .map(|default| (default.kind.keyword().into(), default.value.to_string())),
        };
        let receive = || {
            let columns = definition.fields.iter().zip(&definition.schema.columns).map(describe).collect();
            (self.receive)(&Wanted { header: definition.fields_at(listed).into(), columns })
        };
        let origin = self.received.get_or_init(receive).clone();
        self.keep_if_reread();
        origin
    }

    /// `None` unless all of it has arrived.
    pub(crate) fn size(&self) -> Option<u64> {
        self.received.get()?.as_ref().ok()?.size()
    }

    /// See [`Stdin::expect_rereading`](sources::file::Stdin::expect_rereading).
    pub(crate) fn expect_rereading(&self) {
        self.is_reread.store(true, Relaxed);
        self.keep_if_reread();
    }

    fn keep_if_reread(&self) {
        if let Some(Ok(origin)) = self.received.get().filter(|_| self.is_reread.load(Relaxed)) {
            origin.feed().into_iter().for_each(|feed| feed.keep_all());
        }
    }
}
