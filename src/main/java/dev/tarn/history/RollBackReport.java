package dev.tarn.history;

import com.google.common.base.Ascii;
import dev.tarn.change.Action;
import dev.tarn.change.Subject;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a roll-back did, or would do.
 *
 * @param planTime what the plan has seen all changes up to
 * @param undoTime a roll-back to this time undoes it; null unless something was applied
 * @param blocked what cannot go back
 * @param kept what was made since, or left out
 */
public record RollBackReport(
    Instant time,
    Instant planTime,
    @Nullable Instant undoTime,
    List<Step> steps,
    List<Skipped> blocked,
    List<Skipped> kept) {

  /** One change, with its type as in the feed, and the name that its subject has afterwards. */
  public record Step(String type, List<String> namespace, String name, String summary) {
    static Step of(Subject subject, Action action, String summary) {
      return new Step(
          Ascii.toLowerCase(subject.kind().name()) + "." + action.verb(),
          subject.namespace(),
          subject.name(),
          summary);
    }
  }

  /**
   * A table, view or namespace that stays as it is. Its name is empty if the caller may not see it.
   */
  public record Skipped(String kind, List<String> namespace, String name, String reason) {}
}
