@import dev.tarn.console.Formats
@import dev.tarn.maintenance.health.Finding
@param Finding finding
!{var tone = finding.severity() == Finding.Severity.CRITICAL ? "bad" : finding.severity() == Finding.Severity.WARNING ? "warn" : "";}
<div class="finding">
  <span><span class="tag sentence ${tone}" title="${Formats.word(finding.severity())}">${Formats.word(finding.kind()).replace('_', ' ')}</span></span>
  <div>
    <p>${finding.detail()}</p>
    <p class="small muted">${finding.advice()}</p>
  </div>
</div>
