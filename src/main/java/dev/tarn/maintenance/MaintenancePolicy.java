package dev.tarn.maintenance;

import dev.tarn.http.OutputOnly;
import dev.tarn.table.TableManagement;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * The maintenance switch as an admin sets it.
 *
 * @param removeOrphansAfter null to remove none
 * @param inherited in a reply, whether it is set further up
 */
public record MaintenancePolicy(
    Boolean enabled, @Nullable Duration removeOrphansAfter, @OutputOnly boolean inherited) {
  /** A younger file may belong to a write that has yet to commit. */
  private static final Duration YOUNGEST_ORPHAN = Duration.ofDays(1);

  public MaintenancePolicy {
    if (removeOrphansAfter != null && !enabled) {
      throw new BadRequestException(
          "Cannot remove orphans with maintenance off. Enable it, or leave removeOrphansAfter out.");
    }
  }

  /** Refuses to set an age at which orphans cannot be told from new files. */
  void checkOrphanAge() {
    if (removeOrphansAfter != null && removeOrphansAfter.compareTo(YOUNGEST_ORPHAN) < 0) {
      throw new BadRequestException(
          "Cannot remove orphans after %d seconds: a write in progress would lose its files. Give a day, \"86400s\", or more.",
          removeOrphansAfter.toSeconds());
    }
  }

  /**
   * The policy on the table itself comes first, then the table's property, then an inherited
   * policy.
   */
  public static boolean maintains(
      Optional<MaintenancePolicy> nearest, Map<String, String> properties) {
    return nearest
        .filter(policy -> !policy.inherited())
        .map(MaintenancePolicy::enabled)
        .or(() -> TableManagement.flag(properties, TableManagement.ENABLED))
        .or(() -> nearest.map(MaintenancePolicy::enabled))
        .orElse(false);
  }
}
