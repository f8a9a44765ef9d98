use services::Result;
use services::recruiting::pay_list;

use super::Context;

#[derive(clap::Args)]
pub struct Args {
    name: String,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let list = pay_list::list(app, &study).await?;
    let csv = pay_list::csv(&study, &list)?;
    context.report(&list, || {
        String::from_utf8_lossy(&csv).replace("\r\n", "\n")
    })
}
