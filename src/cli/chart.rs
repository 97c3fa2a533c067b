//! A sweep as a picture.

use std::io::{self, Write};

use plotters::prelude::*;

use crate::{
    board::compare::{Findings, Measurement},
    error::Result,
    text::metric,
};

const SIZE: (u32, u32) = (1200, 760);
const FONT: &str = "sans-serif";

/// Both axes are logarithmic. `captions` go under the curves, a line each.
pub fn write_png(findings: &Findings, title: &str, captions: &[String], out: &mut dyn Write) -> Result<()> {
    let mut pixels = vec![0; 3 * (SIZE.0 * SIZE.1) as usize];
    draw(findings, title, captions, &mut pixels).map_err(|error| io::Error::other(error.to_string()))?;
    let mut encoder = png::Encoder::new(out, SIZE.0, SIZE.1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(io::Error::from)?;
    Ok(writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(io::Error::from)?)
}

fn draw(
    findings: &Findings,
    title: &str,
    captions: &[String],
    pixels: &mut [u8],
) -> std::result::Result<(), Box<dyn std::error::Error>> {
    const LINE: u32 = 30;
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| "the chart's font is damaged")?;
    let page = BitMapBackend::with_buffer(pixels, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let (plot, foot) = page.split_vertically(SIZE.1 - LINE * captions.len() as u32 - 12);
    for (caption, line) in captions.iter().zip(0..) {
        foot.draw_text(caption, &(FONT, 21).into_text_style(&foot), (30, (line * LINE) as i32))?;
    }

    let powers: Vec<f64> = findings.sides().into_iter().map(|side| (side as f64).log2()).collect();
    let (left, right) = (powers[0] - 0.2, powers[powers.len() - 1] + 0.2);
    let (low, high) = findings.decades().into_inner();
    let mut chart = ChartBuilder::on(&plot)
        .caption(title, (FONT, 28))
        .margin(20)
        .x_label_area_size(60)
        .y_label_area_size(100)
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
        .label_style((FONT, 20))
        .draw()?;
    for (contender, end) in findings.ends() {
        let [red, green, blue] = contender.colour();
        let style = RGBColor(red, green, blue).filled().stroke_width(3);
        let points = findings.curve(contender).map(Measurement::place).map(<(f64, f64)>::from);
        chart
            .draw_series(LineSeries::new(points, style).point_size(4))?
            .label(format!("{}: {} on {}", contender.label(), metric(end.cells_per_second), end.device))
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).background_style(WHITE.mix(0.8)).label_font((FONT, 20)).draw()?;
    Ok(page.present()?)
}
