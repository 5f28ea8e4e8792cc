package dev.tarn.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A line of the report.
 *
 * @param series Tarn's figure, then the one that it is compared with, if there is one
 */
record Row(String work, String unit, List<Series> series, @Nullable Target target) {
  /** A limit on the ratio of the two medians, or on Tarn's own figure. */
  record Target(boolean onRatio, boolean atLeast, double bound) {
    static Target ratioAtLeast(double bound) {
      return new Target(true, true, bound);
    }

    static Target ratioAtMost(double bound) {
      return new Target(true, false, bound);
    }

    static Target atLeast(double bound) {
      return new Target(false, true, bound);
    }

    static Target atMost(double bound) {
      return new Target(false, false, bound);
    }
  }

  /** Tarn's figure and that of one peer, if it took part. */
  Row against(String peer) {
    Stream<Series> other = series.stream().skip(1).filter(each -> each.of().equals(peer));
    return new Row(work, unit, Stream.concat(Stream.of(series.get(0)), other).toList(), target);
  }

  @JsonProperty
  @Nullable Double ratio() {
    return series.size() < 2 || series.get(1).median() == 0
        ? null
        : series.get(0).median() / series.get(1).median();
  }

  /** Null if there is no target, or nothing to compare with. */
  @JsonProperty
  @Nullable Boolean met() {
    if (target == null || (target.onRatio() && ratio() == null)) {
      return null;
    }
    double figure = target.onRatio() ? ratio() : series.get(0).median();
    return target.atLeast() ? figure >= target.bound() : figure <= target.bound();
  }
}
