package dev.tarn.maintenance.health;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Something about a table that its owner should know.
 *
 * @param detail what was found
 * @param advice what to do about it, or what Tarn will do
 * @param weight ranks it among findings of its severity
 */
public record Finding(Kind kind, String detail, String advice, @JsonIgnore long weight) {
  private static final long SEVERITY_STEP = 1_000_000_000_000L;

  /** From the least to the most urgent. */
  public enum Severity {
    NOTICE(1),
    WARNING(2),
    CRITICAL(3);

    private final int level;

    Severity(int level) {
      this.level = level;
    }
  }

  /** The names are part of the API, and are stored. */
  public enum Kind {
    METADATA_SIZE(Severity.CRITICAL),
    MAINTENANCE_FAILING(Severity.CRITICAL),
    MAINTENANCE_BLOCKED(Severity.WARNING),
    SHORT_SNAPSHOT_WINDOW(Severity.WARNING),
    LOST_COMMITS(Severity.WARNING),
    DELETE_FILES(Severity.WARNING),
    SMALL_FILES(Severity.WARNING),
    MANIFESTS(Severity.WARNING),
    SNAPSHOT_WINDOW(Severity.NOTICE);

    private final Severity severity;

    Kind(Severity severity) {
      this.severity = severity;
    }
  }

  @JsonProperty
  public Severity severity() {
    return kind.severity;
  }

  /** A table ranks by its worst severity, and then by the weights of all its findings. */
  static long score(List<Finding> findings) {
    long worst = findings.stream().mapToLong(each -> each.severity().level).max().orElse(0);
    long weights = findings.stream().mapToLong(Finding::weight).sum();
    return worst * SEVERITY_STEP + Math.min(weights, SEVERITY_STEP - 1);
  }
}
