//! Usage: toon-adapter encode|decode, from standard input to standard output.

use serde_json::Value;
use std::{env, error::Error, io};

fn main() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    if env::args().nth(1).as_deref() == Some("encode") {
        let value: Value = serde_json::from_str(&input)?;
        print!("{}", toon_format::encode_default(&value)?);
    } else {
        print!("{}", toon_format::decode_default::<Value>(&input)?);
    }
    Ok(())
}
