//! Finds files that end early. The JPEG decoder would paint the missing part grey and say nothing.

use image::ImageFormat;

/// Whether the file stops before the end that its format calls for. Data after that end is fine.
pub(super) fn is_cut_short(format: ImageFormat, bytes: &[u8]) -> bool {
    let end = match format {
        ImageFormat::Jpeg => jpeg_end(bytes),
        ImageFormat::Png => png_end(bytes),
        _ => riff_end(bytes),
    };
    end.is_none_or(|end| end > bytes.len())
}

/// Steps over whole segments, because an embedded thumbnail has an end marker of its own.
fn jpeg_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        at += bytes.get(at..)?.iter().position(|&byte| byte == 0xFF)? + 1;
        match *bytes.get(at)? {
            0xD9 => return Some(at + 1),
            // An escaped data byte, padding, or a marker without a body.
            0x00 | 0x01 | 0xD0..=0xD8 | 0xFF => {}
            _ => at += 1 + usize::from(u16::from_be_bytes(field(bytes, at + 1)?)),
        }
    }
}

fn png_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 8;
    loop {
        let length = u32::from_be_bytes(field(bytes, at)?) as usize;
        let name = field(bytes, at + 4)?;
        at = at.checked_add(length)?.checked_add(12)?;
        if &name == b"IEND" {
            return Some(at);
        }
    }
}

fn riff_end(bytes: &[u8]) -> Option<usize> {
    (u32::from_le_bytes(field(bytes, 4)?) as usize).checked_add(8)
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}
