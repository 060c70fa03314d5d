package approvaldefaults_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

func TestNamesCredential(t *testing.T) {
	const credentials = `password Password PASSWORD newPassword password_confirmation password2 password_2 passwd pwd
		user[password] db.pass passWord passphrase pass_phrase secret client_secret clientsecret SecretString
		secretKey aws_secret_access_key token access_token refreshToken X-Auth-Token accesstoken tokens apiKey API_KEY
		X-Api-Key apikey api_keys private_key privateKeyPem private_key_base64 Authorization authorization_code pin pinCode
		pin_number otp totp_code cvc cvv2 card[cvc] credentials jwt Cookie recovery_codes connectionString passwordForAdmin`
	const others = `name key id code value author keyword pageToken nextToken next_page_token nextpagetoken $skiptoken
		syncToken continuation-token Idempotency-Key idempotency_token max_tokens maxOutputTokens max_tokens_to_sample
		secret_name secretId SecretArn token_type tokenUrl token_id password_policy passwordLength api_key_id public_key
		sort_key pinned shipping spin bypass passenger tokenizer secretary country_code $ 密`
	for _, name := range strings.Fields(credentials) {
		if !approvaldefaults.NamesCredential(name) {
			t.Errorf("%s is a credential", name)
		}
	}
	for _, name := range append(strings.Fields(others), "") {
		if approvaldefaults.NamesCredential(name) {
			t.Errorf("%q is not a credential", name)
		}
	}
}
