package params

// OFI holds the parameters of the transport ofi. The processes of a job need not agree on them.
type OFI struct {
	OFIProvider string // empty for auto
	OFIDomains  []string
}

var ofi = []Param{
	{
		"ofi_provider", "auto, or a name such as efa or tcp;ofi_rxm", "auto",
		"The libfabric provider that ofi uses. auto takes the first that has hardware. If there is none and transports names ofi, it takes a software provider.",
		func(v *Values, text string) error {
			if text != "auto" {
				v.OFIProvider = text
			}
			return nil
		},
	},
	{
		"ofi_domains", "list of names", "",
		"The only libfabric domains (devices) that ofi uses, such as cxi0 or eth1.",
		func(v *Values, text string) error {
			v.OFIDomains = list(text)
			return nil
		},
	},
}
