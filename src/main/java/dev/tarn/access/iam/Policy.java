package dev.tarn.access.iam;

import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Who holds which role on one resource.
 *
 * @param etag empty in a policy that is to overwrite whatever is there
 * @param bindings members by role
 */
public record Policy(String etag, Map<String, Set<String>> bindings) {
  /** Each binding as {@code ROLE MEMBER}. */
  Set<String> pairs() {
    return bindings.entrySet().stream()
        .flatMap(
            binding -> binding.getValue().stream().map(member -> binding.getKey() + " " + member))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  Set<String> members() {
    return bindings.values().stream()
        .flatMap(Set::stream)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
