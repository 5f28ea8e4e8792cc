package dev.tarn.change;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the log says of a change beyond names and pointers. It is stored as JSON, so a field's name
 * must not change.
 *
 * @param summary for people to read; no code may take a fact from it
 * @param redescribes whether the columns or the comment may differ afterwards
 * @param branch the one whose head the commit moved; main, if it moved several and main is one
 * @param figures null unless the change gives a table a new metadata file
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Details(
    String summary,
    boolean redescribes,
    List<Long> addedSnapshotIds,
    @Nullable Branch branch,
    @Nullable Figures figures) {
  /**
   * How the head of a branch moved. The row counts are the writer's, from snapshot summaries.
   *
   * @param operation that of the new head; null if the commit did not add that snapshot
   * @param addedRows by all the snapshots that the commit put on the branch, as is deletedRows
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Branch(
      String name,
      @Nullable Long previousSnapshotId,
      long snapshotId,
      @Nullable String operation,
      long addedRows,
      long deletedRows,
      @Nullable Long totalRows) {}

  public static Details of(Action action, boolean redescribes) {
    return new Details(action.verb(), redescribes, List.of(), null, null);
  }

  public Details with(@Nullable Figures newFigures) {
    return new Details(summary, redescribes, addedSnapshotIds, branch, newFigures);
  }
}
