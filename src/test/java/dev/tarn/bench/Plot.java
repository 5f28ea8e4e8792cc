package dev.tarn.bench;

import static dev.tarn.bench.Report.number;

import java.util.List;

/**
 * The rates as pairs of bars, each pair on its own scale. The background is clear, and the colours
 * are mid-tones that show on both white and black.
 */
final class Plot {
  private static final int LEFT = 250;
  private static final int LONGEST = 330;
  private static final int PAIR = 44;

  private Plot() {}

  static String of(List<Row> rows) {
    StringBuilder bars = new StringBuilder();
    int y = 36;
    for (Row row : rows) {
      if (row.unit().equals("per second") && row.series().get(0).of().equals("Tarn")) {
        bars.append(pair(row, y));
        y += PAIR;
      }
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="770" height="%1$d" viewBox="-30 0 770 %1$d" role="img" \
        font-family="system-ui, sans-serif" font-size="13" fill="#767d86">
        <title>Loads and commits a second</title>
        <text x="%2$d" y="18">Requests a second; longer is better. Each pair has its own scale.</text>
        %3$s</svg>
        """
        .formatted(y, LEFT, bars);
  }

  private static String pair(Row row, int y) {
    double top = row.series().stream().mapToDouble(Series::median).max().orElseThrow();
    StringBuilder svg =
        new StringBuilder(
            "<text x=\"%d\" y=\"%d\" text-anchor=\"end\" font-weight=\"600\">%s</text>\n"
                .formatted(LEFT - 10, y + 20, row.work()));
    for (int i = 0; i < row.series().size(); i++) {
      Series series = row.series().get(i);
      long width = Math.max(1, Math.round(LONGEST * series.median() / top));
      svg.append(
          """
          <rect x="%d" y="%d" width="%d" height="15" rx="2" fill="%s"/>
          <text x="%d" y="%d">%s %s%s</text>
          """
              .formatted(
                  LEFT,
                  y + 17 * i,
                  width,
                  i == 0 ? "#2f81f7" : "#8c959f",
                  LEFT + width + 6,
                  y + 17 * i + 12,
                  series.of(),
                  number(series.median()),
                  i == 0 && row.ratio() != null ? " (" + number(row.ratio()) + "×)" : ""));
    }
    return svg.toString();
  }
}
