package dev.tarn.table.commit;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Entry;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiPredicate;

/**
 * Counts the commits that a writer loses and wins on a table, from their first loss on. It counts
 * in memory, so that a lost race costs no write.
 */
public final class CommitTallies {
  /** One member's commits to one table. */
  public record Writer(UUID table, String member) {}

  /** What has happened since the last report. */
  public record Tally(long lost, long won) {
    private static final Tally EMPTY = new Tally(0, 0);

    private Tally plus(Tally more) {
      return new Tally(lost + more.lost, won + more.won);
    }
  }

  private final Map<Writer, Tally> tallies =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .expireAfterWrite(Duration.ofHours(1))
          .<Writer, Tally>build()
          .asMap();

  void lost(Caller caller, Entry table) {
    tallies.merge(new Writer(table.id(), caller.member()), new Tally(1, 0), Tally::plus);
  }

  void won(Caller caller, Entry table) {
    tallies.computeIfPresent(
        new Writer(table.id(), caller.member()), (writer, tally) -> tally.plus(new Tally(0, 1)));
  }

  /**
   * Hands over each tally that has moved. The reader answers whether the writer is still behind.
   */
  public void report(BiPredicate<Writer, Tally> reader) {
    tallies.forEach(
        (writer, seen) -> {
          Tally tally = seen.equals(Tally.EMPTY) ? null : tallies.replace(writer, Tally.EMPTY);
          if (tally != null && !reader.test(writer, tally)) {
            tallies.remove(writer, Tally.EMPTY);
          }
        });
  }
}
