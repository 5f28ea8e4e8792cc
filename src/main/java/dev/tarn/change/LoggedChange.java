package dev.tarn.change;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A change as the log holds it. It gives the whole state of its subject afterwards, so the state at
 * a position is that of the subject's last change up to there.
 *
 * @param position its place in commit order; the changes of a transaction are neighbours
 * @param time the same for all changes of a transaction, and never earlier than any before it
 * @param ancestorIds from the project down to the subject itself, which is what grants are set on
 * @param version that of a table or view afterwards, else 0
 * @param before null unless the subject is a table or view that was live
 * @param after null unless the subject is a table or view that is live afterwards
 */
public record LoggedChange(
    long position,
    Instant time,
    UUID transactionId,
    String member,
    Action action,
    Subject.Kind kind,
    UUID catalogId,
    UUID subjectId,
    List<UUID> ancestorIds,
    Name name,
    @Nullable Name renamedFrom,
    long version,
    @Nullable Pointer before,
    @Nullable Pointer after,
    @Nullable NamespaceState namespace,
    @Nullable Details details) {

  /**
   * Where a subject lies, or lay last.
   *
   * @param namespace the levels of the namespace that it lies in; so for a namespace, its parent's
   */
  public record Name(UUID parentId, List<String> namespace, String name) {}

  /** A namespace as a change left it. A property's value may be a secret. */
  public record NamespaceState(String prefix, Map<String, String> properties) {}
}
