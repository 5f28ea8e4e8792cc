package dev.tarn.http;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.primitives.Doubles;
import java.util.List;

/** What a request's Accept-Encoding header allows, of the two codings that Tarn has. */
public enum AcceptEncoding {
  PLAIN,
  EITHER,
  GZIP;

  private static final double UNNAMED = -1;

  public static AcceptEncoding of(Request request) {
    return of(request.headerList("Accept-Encoding"));
  }

  static AcceptEncoding of(List<String> items) {
    double gzip = UNNAMED;
    double plain = UNNAMED;
    double others = UNNAMED;
    for (String item : items) {
      int semicolon = item.indexOf(';');
      double quality = semicolon < 0 ? 1 : quality(item.substring(semicolon + 1));
      switch (Ascii.toLowerCase(semicolon < 0 ? item : item.substring(0, semicolon).strip())) {
        case "gzip" -> gzip = quality;
        case "x-gzip" -> gzip = gzip == UNNAMED ? quality : gzip;
        case "identity" -> plain = quality;
        case "*" -> others = quality;
        default -> {}
      }
    }
    gzip = gzip == UNNAMED ? others : gzip;
    plain = plain == UNNAMED ? others : plain;
    if (gzip <= 0 || plain > gzip) {
      return PLAIN;
    }
    return plain == 0 ? GZIP : EITHER;
  }

  /** A weight that cannot be read counts as a refusal. */
  private static double quality(String parameter) {
    String text = Ascii.toLowerCase(parameter.replace(" ", "").strip());
    double weight =
        text.startsWith("q=") ? requireNonNullElse(Doubles.tryParse(text.substring(2)), 0.0) : 0;
    return weight > 0 ? weight : 0;
  }
}
