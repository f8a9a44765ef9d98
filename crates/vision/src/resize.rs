//! Scaling that keeps an image's proportions: shape is often the attribute being judged.

use std::borrow::Cow;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{Rgb, RgbImage, imageops};

/// The whole image in the middle of a square, on its own background colour. Nothing is cropped.
pub fn square(image: &RgbImage, side: u32) -> RgbImage {
    let fitted = fit(image, side);
    let mut canvas = RgbImage::from_pixel(side, side, background(&fitted));
    let (left, top) = ((side - fitted.width()) / 2, (side - fitted.height()) / 2);
    imageops::replace(&mut canvas, &fitted, left.into(), top.into());
    canvas
}

/// The image with neither side longer than `side`.
pub fn shrink_to(image: &RgbImage, side: u32) -> Cow<'_, RgbImage> {
    if image.width().max(image.height()) <= side {
        Cow::Borrowed(image)
    } else {
        Cow::Owned(fit(image, side))
    }
}

fn fit(image: &RgbImage, side: u32) -> RgbImage {
    let scale = f64::from(side) / f64::from(image.width().max(image.height()));
    let scaled = |length: u32| ((f64::from(length) * scale).round() as u32).clamp(1, side);
    let (width, height) = (scaled(image.width()), scaled(image.height()));

    let mut fitted = RgbImage::new(width, height);
    let source = TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image)
        .expect("an image's buffer matches its size");
    let mut target = TypedImage::<U8x3>::from_buffer(width, height, &mut fitted)
        .expect("an image's buffer matches its size");
    let bicubic = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new()
        .resize_typed(&source, &mut target, &bicubic)
        .expect("nothing is cropped");
    fitted
}

/// The median colour of the outermost pixels, so that padding adds as faint an edge as it can.
fn background(image: &RgbImage) -> Rgb<u8> {
    let (right, bottom) = (image.width() - 1, image.height() - 1);
    let rows = (0..=right).flat_map(|x| [(x, 0), (x, bottom)]);
    let columns = (0..=bottom).flat_map(|y| [(0, y), (right, y)]);
    let mut border: Vec<_> = rows.chain(columns).map(|(x, y)| image[(x, y)]).collect();
    let middle = border.len() / 2;
    Rgb([0, 1, 2].map(|c| {
        border
            .select_nth_unstable_by_key(middle, |pixel| pixel[c])
            .1[c]
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_image_is_centred_on_its_background_and_keeps_its_shape() {
        let (green, black) = (Rgb([10, 200, 30]), Rgb([0, 0, 0]));
        let inside = |x, y| (30..50).contains(&x) && (10..30).contains(&y);
        let wide = RgbImage::from_fn(80, 40, |x, y| if inside(x, y) { black } else { green });
        let result = square(&wide, 160);
        assert_eq!((result[(80, 0)], result[(80, 80)]), (green, black));
        let across = (0..160).filter(|&x| result[(x, 80)][1] < 100).count();
        let down = (0..160).filter(|&y| result[(80, y)][1] < 100).count();
        assert_eq!((across, down), (40, 40));
    }
}
