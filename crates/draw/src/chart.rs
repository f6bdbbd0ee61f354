//! Charts as SVG. Names stay text. Each has a legend or labels, so that colour is never the only cue.

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::label;

/// Okabe and Ito's, which people with any colour vision can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(100, 116, 139),
];
const GRID: RGBColor = RGBColor(226, 232, 240);
const FONT: (&str, u32) = ("sans-serif", 15);
/// A longer line is drawn through the means of this many stretches.
const MOST_POINTS: usize = 400;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn colour(number: usize) -> RGBColor {
    COLOURS[number % COLOURS.len()]
}

fn short(name: &str) -> String {
    label::lines(name).into_iter().next().unwrap_or_default()
}

/// A range that holds all the values with room to spare.
fn span(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let (low, high) =
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    // Ticks cannot be placed on a range that is lost in rounding.
    let room =
        if high - low > 1e-9 * high.abs().max(1e-9) { (high - low) / 20.0 } else { 1.0_f64.max(high.abs() / 20.0) };
    if low <= high { low - room..high + room } else { 0.0..1.0 }
}

fn plain(number: &f64) -> String {
    // Adding 0 turns -0 into 0.
    let text = format!("{:.3}", number + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A picture with a title and a legend on top, and what `draw` makes below them.
fn framed(title: &str, legend: &[&str], size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> String {
    let mut svg = String::new();
    let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let paint = || {
        let (top, rest) = whole.split_vertically(if legend.is_empty() { 24 } else { 44 });
        top.draw(&Text::new(title, (4, 4), FONT.into_font().resize(17.0).style(FontStyle::Bold)))?;
        let mut x = 4;
        for (number, name) in legend.iter().map(|name| short(name)).enumerate() {
            top.draw(&Rectangle::new([(x, 27), (x + 12, 37)], colour(number).filled()))?;
            top.draw(&Text::new(&*name, (x + 17, 26), FONT))?;
            x += 32 + 7 * name.chars().count() as i32;
        }
        draw(&rest)?;
        whole.present()
    };
    // Drawing in memory cannot fail.
    let _ = paint();
    drop(whole);
    svg
}

/// One line for each series, whose values are for generations 1, 2 and so on.
pub fn lines(title: &str, series: &[(String, Vec<f64>)], size: (u32, u32)) -> String {
    framed(title, &Vec::from_iter(series.iter().map(|(name, _)| &**name)), size, |area| {
        let longest = series.iter().map(|(_, values)| values.len()).max().unwrap_or(0).max(2);
        let mut builder = ChartBuilder::on(area);
        builder.margin_right(18).margin_top(6).x_label_area_size(38).y_label_area_size(52);
        let mut chart = builder
            .build_cartesian_2d(1.0..longest as f64, span(series.iter().flat_map(|(_, values)| values).copied()))?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_labels(8)
            .y_labels(7);
        let whole = |number: &f64| if number.fract() == 0.0 { plain(number) } else { String::new() };
        mesh.x_desc("generation").x_label_formatter(&whole).y_label_formatter(&plain).draw()?;
        for (number, (_, values)) in series.iter().enumerate() {
            let stride = values.len().div_ceil(MOST_POINTS).max(1);
            let means = values.chunks(stride).map(|stretch| stretch.iter().sum::<f64>() / stretch.len() as f64);
            let line = LineSeries::new((1..).step_by(stride).map(f64::from).zip(means), colour(number).stroke_width(2));
            chart.draw_series(line.point_size(if values.len() == 1 { 3 } else { 0 }))?;
        }
        Ok(())
    })
}

/// A chart with a row for each name from the top down. Row `n` is at height `-n`.
fn rows<'a, 'b>(
    area: &'a Area<'b>,
    names: &[String],
    range: std::ops::Range<f64>,
) -> Result<ChartContext<'a, SVGBackend<'b>, Plane>, DrawingAreaErrorKind<std::io::Error>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin_right(18).x_label_area_size(24).y_label_area_size(14 + 7 * label::columns(names) as u32);
    let mut chart = builder.build_cartesian_2d(range, 0.5 - names.len().max(1) as f32..0.5)?;
    let name =
        |height: &f32| names.get(-height as usize).filter(|_| height.fract() == 0.0).cloned().unwrap_or_default();
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh()
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .label_style(FONT)
        .x_labels(6)
        .y_labels(names.len() + 1);
    mesh.x_label_formatter(&plain).y_label_formatter(&name).draw()?;
    Ok(chart)
}

type Plane = Cartesian2d<plotters::coord::types::RangedCoordf64, plotters::coord::types::RangedCoordf32>;

/// Two bars for each name.
pub fn bars(title: &str, legend: [&str; 2], values: &[(String, [f64; 2])]) -> String {
    framed(title, &legend, (480, 72 + 26 * values.len() as u32), |area| {
        let names = Vec::from_iter(values.iter().map(|(name, _)| short(name)));
        let bars = values.iter().enumerate().flat_map(|(row, (_, pair))| {
            let bar = move |side: usize| {
                let top = 0.38 - 0.38 * side as f32 - row as f32;
                Rectangle::new([(0.0, top), (pair[side], top - 0.38)], colour(side).filled())
            };
            [0, 1].map(bar)
        });
        rows(area, &names, span(values.iter().flat_map(|(_, pair)| *pair).chain([0.0])))?.draw_series(bars).map(drop)
    })
}

/// For each name, the quartiles of its values, with whiskers to the least and the greatest.
pub fn boxes(title: &str, groups: &[(String, Vec<f64>)], size: (u32, u32)) -> String {
    framed(title, &[], size, |area| {
        let names = Vec::from_iter(groups.iter().map(|(name, _)| short(name)));
        let mut chart = rows(area, &names, span(groups.iter().flat_map(|(_, values)| values).copied()))?;
        for (row, (_, values)) in groups.iter().enumerate().filter(|(_, (_, values))| !values.is_empty()) {
            let [_, low, median, high, _] = Quartiles::new(values).values().map(f64::from);
            let [least, most] = [f64::min, f64::max].map(|end| values.iter().copied().fold(median, end));
            let y = -(row as f32);
            let colour = colour(row);
            chart.draw_series([Rectangle::new([(low, y + 0.3), (high, y - 0.3)], colour.mix(0.45).filled())])?;
            let strokes = [[(least, y), (low, y)], [(high, y), (most, y)], [(median, y + 0.3), (median, y - 0.3)]];
            chart.draw_series(strokes.map(|ends| PathElement::new(ends, colour.stroke_width(2))))?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_flat_or_empty_data_is_drawn() {
        let data = [("<b>&\u{1}".to_owned(), vec![5.0]), ("empty".to_owned(), Vec::new())];
        for svg in [
            lines("t", &data, (300, 200)),
            boxes("t", &data, (300, 200)),
            bars("t", ["a", "b"], &[(data[0].0.clone(), [0.0; 2])]),
        ] {
            let document = roxmltree::Document::parse(&svg).unwrap();
            assert!(document.descendants().any(|node| node.text().is_some_and(|text| text.contains("<b>&"))), "{svg}");
        }
    }
}
