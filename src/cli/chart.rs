//! A sweep as a picture.

use std::io::{self, Write};

use plotters::prelude::*;

use crate::analysis::compare::{Contender, Findings, Measurement};
use crate::error::Result;
use crate::text::metric;

const SIZE: (u32, u32) = (1600, 1100);
const FONT: &str = "sans-serif";

/// Both axes are logarithmic. The key and `captions` go under the curves, a line each.
pub fn write_png(findings: &Findings, title: &str, captions: &[String], out: &mut dyn Write) -> Result<()> {
    let mut pixels = vec![0; 3 * (SIZE.0 * SIZE.1) as usize];
    draw(findings, title, captions, &mut pixels).map_err(|error| io::Error::other(error.to_string()))?;
    let mut encoder = png::Encoder::new(out, SIZE.0, SIZE.1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(io::Error::from)?;
    Ok(writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(io::Error::from)?)
}

fn colour(contender: Contender) -> RGBColor {
    let [red, green, blue] = contender.colour();
    RGBColor(red, green, blue)
}

fn draw(
    findings: &Findings,
    title: &str,
    captions: &[String],
    pixels: &mut [u8],
) -> std::result::Result<(), Box<dyn std::error::Error>> {
    const LINE: u32 = 38;
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| "the chart's font is damaged")?;
    let page = BitMapBackend::with_buffer(pixels, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let key = findings.ends().into_iter().map(|(contender, end)| {
        (Some(colour(contender)), format!("{}: {} on {}", contender.label(), metric(end.cells_per_second), end.device))
    });
    let lines: Vec<(Option<RGBColor>, String)> =
        key.chain(captions.iter().map(|caption| (None, caption.clone()))).collect();
    let (plot, foot) = page.split_vertically(SIZE.1.saturating_sub(LINE * lines.len() as u32 + 16));
    for ((colour, text), top) in lines.into_iter().zip((0..).step_by(LINE as usize)) {
        if let Some(colour) = colour {
            foot.draw(&Rectangle::new([(40, top + 10), (72, top + 18)], colour.filled()))?;
        }
        foot.draw_text(&text, &(FONT, 28).into_text_style(&foot), (if colour.is_some() { 84 } else { 40 }, top))?;
    }

    let powers: Vec<f64> = findings.sides().into_iter().map(|side| (side as f64).log2()).collect();
    // A lone point needs a power of two in sight, for a label.
    let margin = if powers.len() > 1 { 0.2 } else { 1.0 };
    let (left, right) = (powers[0] - margin, powers[powers.len() - 1] + margin);
    let (low, high) = findings.decades().into_inner();
    let mut chart = ChartBuilder::on(&plot)
        .caption(title, (FONT, 38))
        .margin(28)
        .x_label_area_size(80)
        .y_label_area_size(130)
        .build_cartesian_2d(left..right, f64::from(low)..f64::from(high))?;
    let whole = |value: f64, text: String| if (value - value.round()).abs() < 1e-6 { text } else { String::new() };
    chart
        .configure_mesh()
        .x_labels(powers.len() + 1)
        .y_labels((high - low) as usize + 1)
        .max_light_lines(0)
        .x_label_formatter(&|&power| whole(power, format!("{:.0}", power.exp2())))
        .y_label_formatter(&|&power| whole(power, metric(10f64.powf(power))))
        .x_desc("the board's side")
        .y_desc("cell updates a second")
        .label_style((FONT, 28))
        .draw()?;
    for (contender, _) in findings.ends() {
        let points = findings.curve(contender).map(Measurement::place).map(<(f64, f64)>::from);
        chart.draw_series(LineSeries::new(points, colour(contender).filled().stroke_width(4)).point_size(6))?;
    }
    Ok(page.present()?)
}
