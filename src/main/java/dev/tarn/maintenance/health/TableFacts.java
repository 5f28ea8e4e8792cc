package dev.tarn.maintenance.health;

import dev.tarn.change.Figures;
import java.util.List;
import java.util.UUID;

/**
 * All that Postgres holds on the health of a live table.
 *
 * @param endUser whether only callers can read its files
 * @param hasRetention whether a retention policy covers it
 * @param unread whether it has yet to leave any figures
 * @param madeRoom whether a commit has had to make room under today's limit
 * @param obstacle why its last maintenance job did nothing; empty if nothing stood in the way
 * @param failures how often in a row its maintenance job has failed
 * @param loser the writer who is furthest behind; empty if none is far behind
 * @param lost how many commits that writer has lost
 */
record TableFacts(
    UUID id,
    UUID catalogId,
    UUID namespaceId,
    List<String> namespace,
    String name,
    int metadataBytes,
    int maxMetadataBytes,
    boolean endUser,
    boolean borrowed,
    boolean maintained,
    boolean hasRetention,
    boolean unread,
    Figures figures,
    boolean madeRoom,
    Measurement measured,
    String obstacle,
    int failures,
    String lastError,
    String loser,
    long lost) {

  /** Whether someone has asked Tarn to expire its snapshots. */
  boolean isManaged() {
    return maintained || hasRetention;
  }

  boolean isBlocked() {
    return isManaged() && (endUser || !obstacle.isEmpty());
  }

  /** Whether maintenance could do nothing here, even if it were on. */
  boolean isOffLimits() {
    return endUser || borrowed || figures.gcDisabled() || isBlocked();
  }

  boolean makesRoom() {
    return isManaged() && !isBlocked();
  }
}
