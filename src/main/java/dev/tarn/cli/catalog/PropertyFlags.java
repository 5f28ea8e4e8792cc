package dev.tarn.cli.catalog;

import com.google.common.base.Splitter;
import dev.tarn.cli.client.Failure;
import dev.tarn.storage.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that change the properties of a namespace, a table or a view. */
final class PropertyFlags {
  /** As in gcloud, a list that starts with {@code ^;^} is split at semicolons, not commas. */
  private static final Pattern OWN_DELIMITER = Pattern.compile("(?s)\\^([^^]+)\\^(.*)");

  /** The request that changes a namespace's properties. */
  record Change(Map<String, String> updates, Set<String> removals) {
    /** The same as a commit to a table or view. */
    Commit toCommit() {
      return new Commit(
          List.of(),
          List.of(
              new Update("remove-properties", removals, null),
              new Update("set-properties", null, updates)));
    }
  }

  record Commit(List<Void> requirements, List<Update> updates) {}

  record Update(
      String action, @Nullable Set<String> removals, @Nullable Map<String, String> updates) {}

  @Option(
      names = "--update-properties",
      paramLabel = "KEY=VALUE,...",
      description = "Properties to set.")
  List<String> updated = new ArrayList<>();

  @Option(
      names = "--remove-properties",
      paramLabel = "KEY,...",
      description = "Properties to remove.")
  List<String> removed = new ArrayList<>();

  @Option(
      names = "--clear-properties",
      description = "Remove all that --update-properties does not set.")
  boolean clear;

  /** The current properties are fetched only to clear them. */
  Change toChange(Supplier<Set<String>> current) {
    Map<String, String> updates = pairs(updated);
    Set<String> removals = new LinkedHashSet<>(items(removed).map(String::strip).toList());
    if (clear) {
      removals.addAll(current.get());
    } else if (updates.isEmpty() && removals.isEmpty()) {
      throw new Failure.Usage(
          "Give --update-properties, --remove-properties or --clear-properties");
    }
    removals.removeAll(updates.keySet());
    return new Change(updates, removals);
  }

  static Map<String, String> pairs(List<String> lists) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String item : items(lists).toList()) {
      List<String> pair = Splitter.on('=').limit(2).splitToList(item);
      if (pair.size() < 2 || pair.get(0).isBlank()) {
        throw new Failure.Usage(
            "Cannot read "
                + Text.quote(item)
                + " as KEY=VALUE. For values with commas, write '^;^KEY=A,B;KEY2=C'");
      }
      pairs.put(pair.get(0).strip(), pair.get(1));
    }
    return pairs;
  }

  private static Stream<String> items(List<String> lists) {
    return lists.stream()
        .flatMap(
            list -> {
              Matcher own = OWN_DELIMITER.matcher(list);
              return own.matches()
                  ? Splitter.on(own.group(1)).splitToStream(own.group(2))
                  : Splitter.on(',').splitToStream(list);
            })
        .filter(item -> !item.isBlank());
  }
}
