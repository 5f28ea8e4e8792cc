package dev.tarn.history;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.tarn.history.RollBackReport.Skipped;
import dev.tarn.history.RollBackRequest.Name;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;

/** Collects what a roll-back leaves as it is, from any thread. */
final class Omissions {
  static final String MADE_SINCE = "It was made since.";
  static final String EXCLUDED = "It was left out.";

  private static final Comparator<Skipped> BY_NAME =
      Comparator.comparing(skipped -> new Name(skipped.namespace(), skipped.name()).toString());

  private final List<Skipped> blocked = new ArrayList<>();
  private final List<Skipped> kept = new ArrayList<>();
  private boolean forbidden;

  synchronized void block(String kind, Name name, Refusal refusal) {
    blocked.add(
        new Skipped(Ascii.toLowerCase(kind), name.namespace(), name.name(), refusal.reason()));
    forbidden |= refusal.forbidden();
  }

  synchronized void keep(String kind, Name name, String reason) {
    kept.add(new Skipped(Ascii.toLowerCase(kind), name.namespace(), name.name(), reason));
  }

  synchronized List<Skipped> blocked() {
    return blocked.stream().sorted(BY_NAME).toList();
  }

  synchronized List<Skipped> kept() {
    return kept.stream().sorted(BY_NAME).toList();
  }

  synchronized void requireNoneBlocked(String action) {
    if (blocked.isEmpty()) {
      return;
    }
    String message =
        "Cannot %s: %d of its tables, views and namespaces cannot go back, so nothing was changed. A dry run lists them; exclude them to roll back the rest. %s"
            .formatted(
                action,
                blocked.size(),
                blocked().stream().limit(3).map(Skipped::reason).collect(joining(" ")));
    throw forbidden
        ? new ForbiddenException("%s", message)
        : new BadRequestException("%s", message);
  }
}
