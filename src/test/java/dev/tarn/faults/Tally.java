package dev.tarn.faults;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.faults.check.Action;
import dev.tarn.faults.check.History;
import dev.tarn.faults.check.History.Commit;
import dev.tarn.faults.check.Outcome;
import dev.tarn.faults.cluster.Fault;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The run's figures. */
final class Tally {
  static final String REBASED = "rebased appends";
  private static final String GROUPED = "appends that shared a metadata file";

  /** What a run must have met. The maintenance tasks count snapshots, manifests and files. */
  private static final List<String> FEATURES =
      List.of(
          REBASED,
          GROUPED,
          "EXPIRE_SNAPSHOTS",
          "MERGE_MANIFESTS",
          "DELETE_EXPIRED_FILES",
          "DELETE_OLD_METADATA");

  private final Multiset<String> features = ConcurrentHashMultiset.create();
  private final Multiset<Outcome> outcomes = ConcurrentHashMultiset.create();
  private final Multiset<Outcome> resent = ConcurrentHashMultiset.create();
  private final Map<String, Multiset<Action>> byVersion = new ConcurrentHashMap<>();
  private final Multiset<Fault> faults = ConcurrentHashMultiset.create();
  private final Multiset<String> exceptions = ConcurrentHashMultiset.create();
  private final AtomicInteger tables = new AtomicInteger();
  private final AtomicInteger loads = new AtomicInteger();
  private final AtomicInteger logged = new AtomicInteger();

  void committed(String version, Commit commit, boolean wasResent) {
    outcomes.add(commit.outcome());
    if (wasResent) {
      resent.add(commit.outcome());
    }
    if (commit.outcome() == Outcome.ACKNOWLEDGED) {
      byVersion
          .computeIfAbsent(version, first -> ConcurrentHashMultiset.create())
          .add(commit.action());
    }
  }

  void threw(RuntimeException e) {
    exceptions.add(e.getClass().getSimpleName());
  }

  void injected(Fault fault) {
    faults.add(fault);
  }

  void saw(String feature, int times) {
    features.add(feature, times);
  }

  void checked(History history) {
    List<History.Logged> rows = history.logs().values().stream().flatMap(List::stream).toList();
    logged.addAndGet(rows.size());
    saw(GROUPED, (int) rows.stream().filter(History.Logged::sharesFile).count());
    tables.addAndGet(history.inspections().size());
    loads.addAndGet(history.loads().size());
  }

  int acknowledged() {
    return outcomes.count(Outcome.ACKNOWLEDGED);
  }

  int acknowledgedResends() {
    return resent.count(Outcome.ACKNOWLEDGED);
  }

  /** Whether two versions of Iceberg have each had every kind of commit acknowledged. */
  boolean coversEveryAction() {
    Set<Action> commits = EnumSet.complementOf(EnumSet.of(Action.LOAD, Action.MAINTAIN));
    return byVersion.values().stream().filter(done -> done.containsAll(commits)).count() == 2;
  }

  boolean coversEveryFeature() {
    return features.containsAll(FEATURES);
  }

  /** A Markdown table. */
  String summary(Duration took, int violations) {
    StringBuilder text = new StringBuilder("| Figure | Run |\n|---|---|\n");
    text.append(row("Commits", counts(outcomes)));
    new TreeMap<>(byVersion)
        .forEach(
            (version, actions) ->
                text.append(row("Acknowledged to Iceberg " + version, counts(actions))));
    return text.append(row("Resent", counts(resent)))
        .append(row("Met", list(features)))
        .append(row("Faults", counts(faults)))
        .append(row("Client exceptions", counts(exceptions)))
        .append(
            row(
                "Checked",
                format(
                    "%,d tables, %,d loads, %,d rows of the change log",
                    tables.get(), loads.get(), logged.get())))
        .append(
            row(
                "Time",
                format(
                    "%,d s, %,.0f commits a second",
                    took.toSeconds(), acknowledged() * 1000.0 / took.toMillis())))
        .append(row("Violations", Integer.toString(violations)))
        .toString();
  }

  private static String row(String figure, String value) {
    return "| " + figure + " | " + value + " |\n";
  }

  private static <T extends Comparable<T>> String counts(Multiset<T> counts) {
    return format("%,d: %s", counts.size(), list(counts));
  }

  private static <T extends Comparable<T>> String list(Multiset<T> counts) {
    return ImmutableSortedMultiset.copyOf(counts).entrySet().stream()
        .map(entry -> format("%s %,d", entry.getElement(), entry.getCount()))
        .collect(Collectors.joining("; "));
  }

  @FormatMethod
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
