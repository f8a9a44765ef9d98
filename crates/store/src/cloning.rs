//! Copying one study's set-up into another. Names join the two, since ids differ.

use domain::ids::StudyId;

use crate::prelude::*;
use crate::schema::{attributes, images, plain_texts};

/// Gold and practice always come along; without `with_tasks` they ask for no judges.
pub async fn copy(conn: &mut Conn, from: StudyId, to: StudyId, with_tasks: bool) -> Result<()> {
    copy_vocabulary(conn, from, to).await?;
    copy_images(conn, from, to).await?;
    let plain = plain_texts::table.filter(plain_texts::study_id.eq(from));
    plain
        .select((to.into_sql::<sql_types::BigInt>(), plain_texts::text))
        .insert_into(plain_texts::table)
        .into_columns((plain_texts::study_id, plain_texts::text))
        .execute(conn)
        .await?;
    sql_query(include_str!("sql/clone_imported_numbers.sql"))
        .bind::<sql_types::BigInt, _>(from)
        .bind::<sql_types::BigInt, _>(to)
        .execute(conn)
        .await?;
    sql_query(include_str!("sql/clone_tasks.sql"))
        .bind::<sql_types::BigInt, _>(from)
        .bind::<sql_types::BigInt, _>(to)
        .bind::<sql_types::Bool, _>(with_tasks)
        .execute(conn)
        .await?;
    Ok(())
}

async fn copy_vocabulary(conn: &mut Conn, from: StudyId, to: StudyId) -> Result<usize> {
    use attributes::*;
    let originals = table.filter(study_id.eq(from)).order(id);
    Ok(originals
        .select((
            to.into_sql::<sql_types::BigInt>(),
            name,
            label,
            help,
            examples,
            retired,
            more_phrase,
            less_phrase,
        ))
        .insert_into(table)
        .into_columns((
            study_id,
            name,
            label,
            help,
            examples,
            retired,
            more_phrase,
            less_phrase,
        ))
        .execute(conn)
        .await?)
}

/// Order is kept, so that a pair's lower id stays on its left.
async fn copy_images(conn: &mut Conn, from: StudyId, to: StudyId) -> Result<usize> {
    use images::*;
    let originals = table.filter(study_id.eq(from)).order(id);
    Ok(originals
        .select((
            to.into_sql::<sql_types::BigInt>(),
            name,
            original,
            display,
            width,
            height,
            fold,
            group_name,
            category,
            withdrawn,
        ))
        .insert_into(table)
        .into_columns((
            study_id, name, original, display, width, height, fold, group_name, category, withdrawn,
        ))
        .execute(conn)
        .await?)
}
