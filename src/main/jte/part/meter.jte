@import dev.tarn.console.Formats
@param long part
@param long whole
@param boolean warns = false
<svg class="meter${warns ? " warns" : ""}" aria-hidden="true"><rect width="${Formats.share(part, whole)}" height="100%"/></svg>
