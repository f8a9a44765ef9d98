//! Rows in `COPY`'s binary format. The driver's own writer enters its runtime for every row and
//! wakes the server for every few dozen, which costs a tenth of a large import.

use std::io::Write;

use bytes::{BufMut, BytesMut};
use postgres::types::{IsNull, ToSql, Type};
use postgres::{Client, CopyInWriter};

use crate::store::{Result, StoreError};

/// The signature, no flags and no header extension.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const SENT_AT_ONCE: usize = 64 * 1024;

pub(super) struct Rows<'a> {
    writer: CopyInWriter<'a>,
    types: Vec<Type>,
    unsent: BytesMut,
}

impl<'a> Rows<'a> {
    pub fn begin(client: &'a mut Client, statement: &str, types: &[Type]) -> Result<Self> {
        Ok(Self {
            writer: client.copy_in(statement)?,
            types: types.to_vec(),
            unsent: HEADER.into(),
        })
    }

    pub fn write(&mut self, values: &[&dyn ToSql]) -> Result<()> {
        let out = &mut self.unsent;
        out.put_i16(values.len() as i16);
        for (value, kind) in values.iter().zip(&self.types) {
            let start = out.len() + size_of::<i32>();
            out.put_i32(-1);
            let written = value
                .to_sql_checked(kind, out)
                .map_err(|error| StoreError::Failed(error.to_string()))?;
            if matches!(written, IsNull::No) {
                let length = ((out.len() - start) as i32).to_be_bytes();
                out[start - length.len()..start].copy_from_slice(&length);
            }
        }
        if self.unsent.len() >= SENT_AT_ONCE {
            self.send()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.unsent.put_i16(-1);
        self.send()?;
        self.writer.finish()?;
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        self.writer.write_all(&self.unsent).map_err(|error| {
            match error.downcast::<postgres::Error>() {
                Ok(error) => error.into(),
                Err(error) => StoreError::Unavailable(error.to_string()),
            }
        })?;
        self.unsent.clear();
        Ok(())
    }
}
