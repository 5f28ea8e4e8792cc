package dev.tarn.maintenance.check;

import com.google.common.collect.Lists;
import dev.tarn.catalog.Kind;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.table.MetadataFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * How the metadata files past a pointer hang together.
 *
 * @param heads the later files on which no other builds, highest number first
 * @param isOneChain whether there is one head, and it descends from the pointer through all the
 *     rest
 */
record LaterCommits(List<String> heads, boolean isOneChain) {
  static LaterCommits of(ConfinedFiles files, Inspection inspection) {
    return inspection.stored().kind() == Kind.VIEW
        ? ofView(files, inspection)
        : ofTable(files, inspection);
  }

  /** Follows the metadata logs back, which takes one read for every hundred commits by default. */
  private static LaterCommits ofTable(ConfinedFiles files, Inspection inspection) {
    String pointer = MetadataVersion.normal(inspection.stored().pointer().location());
    Set<String> later = Set.copyOf(inspection.later());
    Set<String> ancestors = new HashSet<>();
    List<String> heads = new ArrayList<>();
    for (int i = inspection.later().size() - 1; i >= 0; i--) {
      String file = inspection.later().get(i);
      if (ancestors.contains(file)) {
        continue;
      }
      heads.add(file);
      while (true) {
        List<String> log =
            read(files, inspection, file).map(MetadataVersion::previous).orElse(List.of());
        if (!ancestors.addAll(log) || log.contains(pointer) || !later.contains(log.get(0))) {
          break;
        }
        file = log.get(0);
      }
    }
    return new LaterCommits(heads, heads.size() == 1 && ancestors.contains(pointer));
  }

  /** A view's metadata names no earlier file, so its numbers must follow on without gap or twin. */
  private static LaterCommits ofView(ConfinedFiles files, Inspection inspection) {
    List<String> later = inspection.later();
    MetadataVersion current = inspection.current();
    String last = later.get(later.size() - 1);
    boolean isOneChain =
        current != null
            && IntStream.range(0, later.size())
                .allMatch(
                    i ->
                        MetadataFile.number(later.get(i))
                            == MetadataFile.number(current.location()) + 1 + i)
            && read(files, inspection, last)
                .filter(head -> head.uuid().equals(current.uuid()))
                .isPresent();
    return new LaterCommits(isOneChain ? List.of(last) : Lists.reverse(later), isOneChain);
  }

  private static Optional<MetadataVersion> read(
      ConfinedFiles files, Inspection inspection, String file) {
    StoredPointer stored = inspection.stored();
    return MetadataVersion.read(
        files, file, stored.kind(), stored.catalog().settings().maxMetadataBytes());
  }
}
